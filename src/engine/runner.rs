//! Runs a schedule once a tick.
//!
//! Bevy's executor spends as long on its bookkeeping as a small world does on a phase. So Bevy checks and orders the
//! systems, and if they make one chain with no run condition they are then called from a plain list.

use super::view::UNREGISTERED;
use bevy_ecs::{
    error::{BevyError, ErrorContext, FallbackErrorHandler},
    schedule::{
        FlattenedDependencies, IntoScheduleConfigs, LogLevel, NodeId, Schedule, ScheduleBuildError, ScheduleBuildPass,
        ScheduleBuildSettings, ScheduleGraph, Schedules, SingleThreadedExecutor, SystemKey, SystemSetKey,
        graph::DiGraph,
    },
    system::{RunSystemError, ScheduleSystem, System, SystemParamValidationError},
    world::World,
};
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex},
};

pub(super) struct Runner {
    schedule: Schedule,
    noted: Order,
    /// `None` once the schedule has been left to Bevy's executor.
    list: Option<Vec<SystemKey>>,
}

impl Runner {
    pub fn new(mut schedule: Schedule) -> Self {
        let noted = Order::default();
        schedule.add_build_pass(noted.clone());
        Self { schedule, noted, list: Some(Vec::new()) }
    }

    pub fn graph(&self) -> &ScheduleGraph {
        self.schedule.graph()
    }

    /// It must be built again before it runs.
    pub fn add_systems<Marker>(&mut self, systems: impl IntoScheduleConfigs<ScheduleSystem, Marker>) {
        self.schedule.add_systems(systems);
    }

    pub fn build(&mut self, world: &mut World) -> Result<(), ScheduleBuildError> {
        let graph = self.schedule.graph();
        let may_be_listed = self.list.take().is_some()
            && graph.systems.iter().all(|(_, _, conditions)| conditions.is_empty())
            && graph.system_sets.iter().all(|(_, _, conditions)| conditions.is_empty());
        if may_be_listed {
            let ignored = world.get_resource::<Schedules>().map(|all| all.ignored_scheduling_ambiguities.clone());
            self.schedule.graph_mut().initialize(world);
            self.schedule.graph_mut().build_schedule(world, &ignored.unwrap_or_default())?;
            self.list = self.noted.take();
        }
        if self.list.is_none() {
            fit_for_bevy(&mut self.schedule, world);
            self.schedule.initialize(world)?;
        }
        Ok(())
    }

    #[inline]
    pub fn run(&mut self, world: &mut World) {
        let Some(list) = &self.list else { return self.schedule.run(world) };
        world.check_change_ticks();
        for &key in list {
            let system = &mut self.schedule.graph_mut().systems[key];
            let error = match catch_unwind(AssertUnwindSafe(|| system.run((), world))) {
                Ok(Err(RunSystemError::Failed(error))) => error,
                Ok(_) => continue,
                Err(panic) => BevyError::panic("System panicked", panic),
            };
            let context = ErrorContext::System { name: system.name(), last_run: system.get_last_run() };
            explain_errors(world);
            world.fallback_error_handler()(error, context);
        }
    }
}

/// An empty schedule, as a list needs it: with no sync points, since each system's commands are applied at once.
pub(super) fn new_schedule() -> Schedule {
    let mut schedule = Schedule::default();
    schedule.set_executor(SingleThreadedExecutor::new());
    schedule.set_build_settings(settings(false));
    schedule
}

/// Makes Bevy's executor run a schedule as a list would be run.
pub(super) fn fit_for_bevy(schedule: &mut Schedule, world: &mut World) {
    // Turning them off first forgets each `ignore_deferred`, which a list does not heed either.
    schedule.set_build_settings(settings(false)).set_build_settings(settings(true));
    explain_errors(world);
}

fn settings(auto_insert_apply_deferred: bool) -> ScheduleBuildSettings {
    ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, auto_insert_apply_deferred, ..Default::default() }
}

/// Makes a missing resource say how to register one, unless the world has an error handler of its own.
fn explain_errors(world: &mut World) {
    fn explain(error: BevyError, context: ErrorContext) {
        match error.downcast_ref::<SystemParamValidationError>() {
            Some(missing) => {
                panic!("the system `{}` cannot get its `{}`: {UNREGISTERED}", context.name(), missing.param)
            }
            None => FallbackErrorHandler::default().0(error, context),
        }
    }
    world.get_resource_or_insert_with(|| FallbackErrorHandler(explain));
}

/// Notes the order in which Bevy has put the systems, if each must follow the one before.
#[derive(Clone, Debug, Default)]
struct Order(Arc<Mutex<Option<Vec<SystemKey>>>>);

impl Order {
    fn take(&self) -> Option<Vec<SystemKey>> {
        std::mem::take(&mut self.0.lock().expect("nothing panics while it is held"))
    }
}

impl ScheduleBuildPass for Order {
    type EdgeOptions = ();

    fn add_dependency(&mut self, _: NodeId, _: NodeId, _: Option<&()>) {}

    fn collapse_set(
        &mut self,
        _: SystemSetKey,
        _: &indexmap::IndexSet<SystemKey, bevy_platform::hash::FixedHasher>,
        _: &DiGraph<NodeId>,
    ) -> impl Iterator<Item = (NodeId, NodeId)> {
        std::iter::empty()
    }

    fn build(
        &mut self,
        _: &mut World,
        _: &mut ScheduleGraph,
        mut dependencies: FlattenedDependencies,
    ) -> Result<(), ScheduleBuildError> {
        let (order, edges) = dependencies.toposort_and_graph().map_err(ScheduleBuildError::FlatDependencySort)?;
        let is_a_chain = order.array_windows().all(|&[before, after]| edges.contains_edge(before, after));
        *self.0.lock().expect("nothing panics while it is held") = is_a_chain.then(|| order.to_vec());
        Ok(())
    }
}
