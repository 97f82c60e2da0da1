//! A layer in a file, as the tools of modellers save it.

use crate::support::{Folder, assert_refused, case, mutated, start_of};
use floe::prelude::*;

params! {
    /// Heights, and nothing else.
    struct Hills {
        /// Rows of cells.
        rows: u32 = 50, in 1..=Shape::MAX_SIDE;
        /// Columns of cells.
        cols: u32 = 50, in 1..=Shape::MAX_SIDE;
    }
}

impl Model for Hills {
    const NAME: &str = "hills";
    type Components = ();

    fn declare(model: &mut Blueprint<Self>) {
        model.layer("height", |_, _, _| 0.0f64);
    }

    fn shape(&self) -> Shape {
        Shape::new(self.rows, self.cols)
    }
}

/// The rows that a file gives, with more keys beside its name and more lines after it.
fn heights(file: impl AsRef<[u8]>, keys: &str, more: &str) -> floe::Result<Vec<Vec<f64>>> {
    let folder = Folder::new();
    folder.write("h", file);
    let hills =
        Simulation::<Hills>::open(folder.write("s.toml", format!("layers.height = {{ file = 'h'{keys} }}\n{more}")))?;
    let (view, Hills { rows, cols }) = (hills.view(), hills.params().clone());
    assert_eq!(view.shape(), Shape::new(rows, cols));
    Ok(view.layer::<f64>().values().chunks(cols as usize).map(Vec::from).collect())
}

fn the_landscape(middle: f64) -> Vec<Vec<f64>> {
    vec![vec![0.0, 1.0, 2.0, 3.0], vec![4.0, middle, 6.0, 7.0], vec![8.0, 9.0, 10.0, 11.0]]
}

#[test]
fn every_tool_gives_the_same_layer_and_its_size() {
    let files = Vec::from_iter(std::fs::read_dir(case("landscapes")).unwrap().map(|file| file.unwrap().path()));
    assert_eq!(files.len(), 10);
    for path in files {
        let (name, bytes) = (path.file_name().unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
        let keys = if name.contains("gap") { ", no_data = 5.5" } else { "" };
        assert_eq!(
            heights(&bytes, keys, "").unwrap(),
            the_landscape(if name.contains("grey") { 5.0 } else { 5.5 }),
            "{name}"
        );
    }
}

#[test]
fn titles_headers_and_row_names_are_left_out() {
    let utf_16: Vec<u8> =
        "\u{feff}0\t1\t2\t3\r\n4\t5,5\t6\t7\r\n8\t9\t10\t11".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(heights(utf_16, "", "").unwrap(), the_landscape(5.5));
    for file in [
        "0,1,2,3\n0.0,1.0,2.0,3.0\n4.0,5.5,6.0,7.0\n8.0,9.0,10.0,11.0\n",
        "0,0.0,1.0,2.0,3.0\n1,4.0,5.5,6.0,7.0\n2,8.0,9.0,10.0,11.0\n",
        "\"V1\" \"V2\" \"V3\" \"V4\"\n\"1\" 0 1 2 3\n\"2\" 4 5.5 6 7\n\"3\" 8 9 10 11\n",
        "\"\";\"V1\";\"V2\";\"V3\";\"V4\"\n\"1\";0;1;2;3\n\"2\";4;5,5;6;7\n\"3\";8;9;10;11\n",
        "# heights, in m\n0 1 2 3\n4 5,5 6 7\n\n8  9 10 11",
        "sep=;\rHeights;;;\rYear;2024;;\r;;;\ra;b;c;d\r0;1;2;3\r4;5.5;6;7\r8;9;10;11\r",
        ",,,,\n,\"0\", 1,2,3,\n,4,\"5,5\",6,7,\n,,,,\n,8,9,10,11,\n",
        "y,west,b,c,east\nnorth,0,1,2,3\nmiddle,4,5.5,6,7\nsouth,8,9,10,11\n",
        "y\\x,1,2,3,4\n1,0,1,2,3\n2,4,5.5,6,7\n3,8,9,10,11\n",
    ] {
        assert_eq!(heights(file, "", "").map_err(|error| error.to_string()), Ok(the_landscape(5.5)), "{file}");
    }
}

#[test]
fn a_picture_gives_the_numbers_that_it_stores() {
    assert_eq!(heights(b"P5 2 1 1000\n\x03\xe7\x00\x07", "", "").unwrap(), [[999.0, 7.0]]);
    let png = |colour, pixels: &[u8]| {
        let mut bytes = std::io::Cursor::new(Vec::new());
        image::write_buffer_with_format(&mut bytes, pixels, 2, 1, colour, image::ImageFormat::Png).unwrap();
        bytes.into_inner()
    };
    assert_eq!(
        heights(png(image::ColorType::L16, &[300u16, 2].map(u16::to_ne_bytes).concat()), "", "").unwrap(),
        [[300.0, 2.0]]
    );
    assert_eq!(
        heights(png(image::ColorType::Rgba8, &[7, 7, 7, 255, 1, 2, 3, 0]), ", no_data = -1", "").unwrap(),
        [[7.0, -1.0]]
    );
    assert_refused(heights(png(image::ColorType::Rgb8, &[7, 7, 7, 1, 2, 3]), "", ""), "the cell (1, 2) has a colour");
}

#[test]
fn a_cell_with_no_data_is_named_unless_the_scenario_fills_it() {
    let esri = std::fs::read_to_string(case("landscapes/esri_with_a_gap.asc")).unwrap();
    for file in [&esri, "0,1,2,3\n4,,6,7\n8,9,10,11", "0 1 2 3\n4 nan 6 7\n8 9 10 11", "0;1;2;3\n4;NA;6;7\n8;9;10;11"] {
        assert_refused(heights(file, "", ""), "the cell (2, 2), in row 2 and column 2: it has no data");
        assert_eq!(heights(file, ", no_data = -1", "").unwrap(), the_landscape(-1.0));
    }
    let masked = ",,\n,7,\n,,8\n";
    assert_refused(heights(masked, ", no_data = 0", ""), "may be a margin or cells with no data");
    assert_eq!(
        heights(masked, ", no_data = 0", "params = { rows = 3, cols = 3 }").unwrap(),
        [[0.0; 3], [0.0, 7.0, 0.0], [0.0, 0.0, 8.0]]
    );
}

#[test]
fn what_could_be_read_two_ways_is_asked_about() {
    let (counting, row) = ("0,1,2,3,4\n7,7,7,7,7\n", vec![7.0; 5]);
    assert_refused(heights(counting, "", ""), "h:1: this row counts up");
    assert_eq!(heights(counting, ", header = true", "").unwrap(), std::slice::from_ref(&row));
    assert_eq!(heights(counting, "", "params = { rows = 2, cols = 5 }").unwrap()[1], row);
    assert_refused(heights("1,7\n2,7\n3,7\n4,7\n5,7", "", ""), "column 1 counts up");
    assert_eq!(heights("1,7\n2,7\n3,7\n4,7\n5,7", ", row_names = true", "").unwrap(), [[7.0]; 5]);
    assert_refused(heights("1,234\t5", "", ""), "what may be 1.234 or 1234");
    assert_eq!(heights("1,234\t5", ", decimal = '.'", "").unwrap(), [[1234.0, 5.0]]);
    assert_eq!(heights("1.234;0,5;1.000.000", "", "").unwrap(), [[1234.0, 0.5, 1e6]]);
}

#[test]
fn a_mistake_is_refused_with_its_place() {
    for (file, cause) in [
        ("x,1,2\n3,4,5\n6,7,8", "h:1: column 1 holds `x`"),
        ("1,2\n#DIV/0!,4", "h:2: column 1 holds `#DIV/0!`"),
        ("1,inf\n3,4", "h:1: column 2 holds `inf`"),
        ("1,2\r\n\r\n3", "h:3: this row has 1 number"),
        ("a,b", "it holds no numbers"),
        ("ncols 2\nnrows 2\n1 2 3", "its header says 2 rows of 2, and it has 3 numbers"),
        ("P2 99999 99999 9 ", "each side must be from 1 to 16384"),
    ] {
        assert_refused(heights(file, "", ""), cause);
    }
    assert_refused(heights("5,6", "", "params.rows = 2"), "the layer is 1 × 2 cells, and `rows` must agree");
    assert_refused(heights("5,6", "", "map = '...'"), "the layer has 1 row and 2 columns, and the grid is 1 × 3");
}

#[test]
fn a_damaged_file_is_read_or_refused_without_a_panic() {
    let (mut dice, mut read) = (Dice::new(1), 0);
    for file in std::fs::read_dir(case("landscapes")).unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap();
        read += (0..100).filter(|_| heights(mutated(&bytes, &mut dice), ", no_data = 0", "").is_ok()).count();
    }
    assert!((100..900).contains(&read), "{read}");
}

#[test]
fn a_sweep_names_a_large_layer_by_its_hash() {
    let folder = Folder::new();
    let sweep = |height: &str| {
        folder.write("h", format!("{}\n", [height; 100].join(",")).repeat(100));
        let start = start_of::<Hills>(folder.write("s.toml", "ticks = 1\nlayers.height = 'h'")).unwrap();
        floe::experiment::Sweep::new(start).run_into(folder.path().join("a"), &())
    };
    sweep("7").unwrap();
    assert!(folder.bytes("a/sweep.json").len() < 1000);
    assert_refused(sweep("8"), "it holds another experiment");
}
