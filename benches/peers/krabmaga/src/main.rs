//! Wolf-sheep and Schelling (docs/examples.md) on krABMaga's schedule and dense grids.
//! Prints one JSON line a case: the median CPU milliseconds a run, set-up included.
use krabmaga::engine::{
    agent::Agent,
    fields::{
        dense_number_grid_2d::DenseNumberGrid2D, dense_object_grid_2d::DenseGrid2D, field::Field,
        grid_option::GridOption,
    },
    location::Int2D,
    schedule::Schedule,
    state::State,
};
use krabmaga::rand::{rngs::SmallRng, seq::SliceRandom, Rng, SeedableRng};
use std::any::Any;
fn cpu() -> f64 {
    let mut t = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut t) };
    t.tv_sec as f64 * 1e3 + t.tv_nsec as f64 / 1e6
}
macro_rules! casts {
    () => {
        fn as_any(&self) -> &dyn Any {
            self
        }
        fn as_any_mut(&mut self) -> &mut dyn Any {
            self
        }
        fn as_state(&self) -> &dyn State {
            self
        }
        fn as_state_mut(&mut self) -> &mut dyn State {
            self
        }
        fn reset(&mut self) {}
    };
}
const HI: i32 = 1 << 30;
// the Schedule has no random order of its own: redraw the ordering keys each step
fn shuffle(s: &mut Schedule, r: &mut SmallRng) {
    for (_, p) in s.events.iter_mut() {
        p.ordering = (p.ordering & HI) | (r.random::<u32>() >> 2) as i32
    }
}
#[derive(Clone, Copy)]
struct Animal {
    id: u32,
    wolf: bool,
    loc: Int2D,
    e: f64,
}
struct WolfSheep {
    x: i32,
    n: [u32; 2],
    regrow: i16,
    p: [f64; 2],
    rng: SmallRng,
    grass: DenseNumberGrid2D<i16>,
    sheep: DenseGrid2D<u32>,
    dead: Vec<bool>,
    born: Vec<Animal>,
}
const D: [(i32, i32); 8] = [
    (-1, -1),
    (-1, 0),
    (-1, 1),
    (0, -1),
    (0, 1),
    (1, -1),
    (1, 0),
    (1, 1),
];
impl WolfSheep {
    fn add(&mut self, wolf: bool, loc: Int2D, e: f64) {
        let id = self.dead.len() as u32;
        self.dead.push(false);
        self.n[wolf as usize] += 1;
        if !wolf {
            self.sheep.set_object_location(id, &loc)
        }
        self.born.push(Animal { id, wolf, loc, e })
    }
}
impl Agent for Animal {
    fn step(&mut self, s: &mut dyn State) {
        let s = s.as_any_mut().downcast_mut::<WolfSheep>().unwrap();
        if s.dead[self.id as usize] {
            return;
        }
        let d = D[s.rng.random_range(0..8usize)];
        self.loc = Int2D {
            x: (self.loc.x + d.0).clamp(0, s.x - 1),
            y: (self.loc.y + d.1).clamp(0, s.x - 1),
        };
        self.e -= 1.;
        if self.wolf {
            if let Some(v) = s.sheep.get_objects_unbuffered(&self.loc) {
                let p = v[s.rng.random_range(0..v.len())];
                s.sheep.remove_object_location(p, &self.loc);
                s.dead[p as usize] = true;
                s.n[0] -= 1;
                self.e += 13.
            }
        } else if s.grass.get_value_unbuffered(&self.loc).is_none()
            && s.grass.get_value(&self.loc) == Some(0)
        {
            s.grass.set_value_location(s.regrow + 1, &self.loc);
            self.e += 5.
        }
        if self.e < 0. {
            s.dead[self.id as usize] = true;
            s.n[self.wolf as usize] -= 1;
            return;
        }
        if !self.wolf {
            s.sheep.set_object_location(self.id, &self.loc)
        }
        if s.rng.random::<f64>() < s.p[self.wolf as usize] {
            self.e /= 2.;
            s.add(self.wolf, self.loc, self.e)
        }
    }
    fn is_stopped(&mut self, s: &mut dyn State) -> bool {
        s.as_any().downcast_ref::<WolfSheep>().unwrap().dead[self.id as usize]
    }
}
impl State for WolfSheep {
    casts!();
    fn init(&mut self, sc: &mut Schedule) {
        let n = std::mem::take(&mut self.n);
        for x in 0..self.x {
            for y in 0..self.x {
                let v = if self.rng.random() {
                    0
                } else {
                    self.rng.random_range(1..=self.regrow)
                };
                self.grass.set_value_location(v, &Int2D { x, y })
            }
        }
        for k in 0..2 {
            for _ in 0..n[k] {
                let l = Int2D {
                    x: self.rng.random_range(0..self.x),
                    y: self.rng.random_range(0..self.x),
                };
                let e = self.rng.random_range(0..[10, 26][k]) as f64;
                self.add(k == 1, l, e)
            }
        }
        for a in self.born.drain(..) {
            sc.schedule_repeating(Box::new(a), 0., HI * a.wolf as i32);
        }
    }
    fn update(&mut self, st: u64) {
        if st != 0 {
            self.grass
                .apply_to_all_values(|g| (*g - 1).max(0), GridOption::READWRITE)
        }
        self.grass.lazy_update();
        self.sheep.lazy_update()
    }
    fn before_step(&mut self, sc: &mut Schedule) {
        shuffle(sc, &mut self.rng)
    }
    fn after_step(&mut self, sc: &mut Schedule) {
        for a in self.born.drain(..) {
            sc.schedule_repeating(Box::new(a), sc.time + 1., HI * a.wolf as i32);
        }
    }
}
#[derive(Clone, Copy)]
struct Resident {
    g: u8,
    loc: Int2D,
}
struct Schelling {
    x: i32,
    k: usize,
    r: i32,
    min: i32,
    rng: SmallRng,
    grid: DenseNumberGrid2D<u8>,
    empty: Vec<Int2D>,
}
impl Schelling {
    fn happy(&self, l: Int2D, g: u8) -> bool {
        let mut c = -1;
        for x in (l.x - self.r).max(0)..=(l.x + self.r).min(self.x - 1) {
            for y in (l.y - self.r).max(0)..=(l.y + self.r).min(self.x - 1) {
                c += (self.grid.get_value_unbuffered(&Int2D { x, y }).unwrap_or(0) == g) as i32
            }
        }
        c >= self.min
    }
}
impl Agent for Resident {
    fn step(&mut self, s: &mut dyn State) {
        let s = s.as_any_mut().downcast_mut::<Schelling>().unwrap();
        if !s.happy(self.loc, self.g) {
            let i = s.rng.random_range(0..s.empty.len());
            s.grid.remove_value_location(&self.loc);
            std::mem::swap(&mut s.empty[i], &mut self.loc);
            s.grid.set_value_location(self.g, &self.loc)
        }
    }
}
impl State for Schelling {
    casts!();
    fn update(&mut self, _: u64) {}
    fn before_step(&mut self, sc: &mut Schedule) {
        shuffle(sc, &mut self.rng)
    }
    fn init(&mut self, sc: &mut Schedule) {
        for x in 0..self.x {
            for y in 0..self.x {
                self.empty.push(Int2D { x, y })
            }
        }
        self.empty.shuffle(&mut self.rng);
        for i in 0..self.k {
            let p = Resident {
                g: 1 + (i % 2) as u8,
                loc: self.empty.pop().unwrap(),
            };
            self.grid.set_value_location(p.g, &p.loc);
            sc.schedule_repeating(Box::new(p), 0., 0);
        }
    }
}

fn report(case: &str, runs: u64, run: impl Fn(SmallRng)) {
    let mut ms: Vec<f64> = (1..=runs)
        .map(|seed| {
            let start = cpu();
            run(SmallRng::seed_from_u64(seed));
            cpu() - start
        })
        .collect();
    ms.sort_by(f64::total_cmp);
    println!("{{\"case\":\"{case}\",\"ms\":{:.3}}}", ms[ms.len() / 2]);
}

fn simulate(mut state: impl State, ticks: u32) {
    let mut schedule = Schedule::new();
    state.init(&mut schedule);
    for _ in 0..ticks {
        schedule.step(&mut state)
    }
}

fn main() {
    for (case, runs, x, n, regrow, p) in [
        ("wolf_sheep small", 100, 25, [60, 40], 20, [0.2, 0.1]),
        ("wolf_sheep large", 20, 100, [1000, 500], 10, [0.4, 0.2]),
    ] {
        report(case, runs, |rng| {
            simulate(
                WolfSheep {
                    x,
                    n,
                    regrow,
                    p,
                    rng,
                    grass: DenseNumberGrid2D::new(x, x),
                    sheep: DenseGrid2D::new(x, x),
                    dead: vec![],
                    born: vec![],
                },
                100,
            )
        });
    }
    for (case, runs, x, k, r, min) in [
        ("schelling small", 100, 40, 1000, 1, 3),
        ("schelling large", 20, 100, 8000, 2, 8),
    ] {
        report(case, runs, |rng| {
            simulate(
                Schelling {
                    x,
                    k,
                    r,
                    min,
                    rng,
                    grid: DenseNumberGrid2D::new(x, x),
                    empty: vec![],
                },
                20,
            )
        });
    }
}
