//! Grey pictures. A cell's value is the number that the file stores, whatever number stands for white.

use super::{Fault, Raster, fault};
use image::{
    DynamicImage, ImageDecoder, ImageError, ImageFormat,
    codecs::{png::PngDecoder, pnm::PnmDecoder},
};
use std::io::Cursor;

/// `None` for what is no picture.
pub(super) fn read(bytes: &[u8]) -> Option<Result<Raster, Fault>> {
    Some(match image::guess_format(bytes).ok()? {
        ImageFormat::Png => {
            PngDecoder::new(Cursor::new(bytes)).map_err(unreadable).and_then(|png| samples(png, white_of_png(bytes)))
        }
        // A table's first column may be named `P1`.
        ImageFormat::Pnm => match PnmDecoder::new(bytes) {
            Ok(pnm) => {
                let white = pnm.header().maximal_sample();
                samples(pnm, Some(white))
            }
            Err(_) => return None,
        },
        ImageFormat::Jpeg | ImageFormat::Tiff | ImageFormat::Gif => {
            Err(fault(None, "this kind of picture cannot be read: save it as a grey PNG or an ESRI ASCII grid"))
        }
        _ => return None,
    })
}

/// Where it is plain grey. The bit depth and the colour type have fixed places in the first chunk.
fn white_of_png(bytes: &[u8]) -> Option<u32> {
    let &[depth, colour_type] = bytes.get(24..)?.first_chunk()?;
    (colour_type == 0).then(|| (1 << depth) - 1)
}

fn unreadable(error: ImageError) -> Fault {
    fault(None, format!("the picture cannot be read: {error}"))
}

/// The decoders stretch the samples so that white is their type's largest number, which is undone here.
fn samples(decoder: impl ImageDecoder, white: Option<u32>) -> Result<Raster, Fault> {
    let ((cols, rows), colour) = (decoder.dimensions(), decoder.color_type());
    let mut raster = Raster::with_size(rows as usize, cols as usize)?;
    let is_wide = colour.bytes_per_pixel() > colour.channel_count();
    let scale = f64::from(white.unwrap_or(if is_wide { 65_535 } else { 255 })) / 65_535.0;
    for (col, row, pixel) in DynamicImage::from_decoder(decoder).map_err(unreadable)?.into_rgba16().enumerate_pixels() {
        raster.values.push(match pixel.0 {
            [.., 0] => f64::NAN,
            [red, green, blue, _] if red == green && green == blue => (f64::from(red) * scale).round(),
            _ => {
                let cause = format!(
                    "the cell ({}, {}) has a colour, which is no one number: save the picture in grey",
                    row + 1,
                    col + 1
                );
                return Err(fault(None, cause));
            }
        });
    }
    Ok(raster)
}
