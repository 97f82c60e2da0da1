//! Runs a schedule once a tick.
//!
//! Bevy's executor spends as long on its bookkeeping as a small world does on a phase. So Bevy checks and orders the
//! systems, and unless one has a run condition they are then called from a plain list, each with its commands.

use super::view::UNREGISTERED;
use bevy_ecs::{
    error::{BevyError, ErrorContext, FallbackErrorHandler},
    schedule::{
        FlattenedDependencies, IntoScheduleConfigs, NodeId, Schedule, ScheduleBuildError, ScheduleBuildPass,
        ScheduleBuildSettings, ScheduleGraph, Schedules, SystemKey, SystemSetKey, graph::DiGraph,
    },
    system::{RunSystemError, ScheduleSystem, System, SystemParamValidationError},
    world::World,
};
use std::sync::{Arc, Mutex};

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
        let is_plain = self.list.take().is_some()
            && graph.systems.iter().all(|(_, _, conditions)| conditions.is_empty())
            && graph.system_sets.iter().all(|(_, _, conditions)| conditions.is_empty());
        let settings = self.schedule.get_build_settings();
        self.schedule.set_build_settings(ScheduleBuildSettings { auto_insert_apply_deferred: !is_plain, ..settings });
        if !is_plain {
            explain_errors(world);
            return self.schedule.initialize(world).map(drop);
        }
        let ignored = world.get_resource::<Schedules>().map(|all| all.ignored_scheduling_ambiguities.clone());
        self.schedule.graph_mut().initialize(world);
        self.schedule.graph_mut().build_schedule(world, &ignored.unwrap_or_default())?;
        self.list = Some(self.noted.take());
        Ok(())
    }

    #[inline]
    pub fn run(&mut self, world: &mut World) {
        let Some(list) = &self.list else { return self.schedule.run(world) };
        world.check_change_ticks();
        for &key in list {
            let system = &mut self.schedule.graph_mut().systems[key];
            if let Err(RunSystemError::Failed(error)) = system.run_without_applying_deferred((), world) {
                let context = ErrorContext::System { name: system.name(), last_run: system.get_last_run() };
                explain_errors(world);
                world.fallback_error_handler()(error, context);
            }
            system.apply_deferred(world);
        }
    }
}

/// Makes a missing resource say how to register one, unless the world has an error handler of its own.
pub(super) fn explain_errors(world: &mut World) {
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

/// Notes the order in which Bevy has put the systems.
#[derive(Clone, Debug, Default)]
struct Order(Arc<Mutex<Vec<SystemKey>>>);

impl Order {
    fn take(&self) -> Vec<SystemKey> {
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
        let order = dependencies.toposort().map_err(ScheduleBuildError::FlatDependencySort)?.to_vec();
        *self.0.lock().expect("nothing panics while it is held") = order;
        Ok(())
    }
}
