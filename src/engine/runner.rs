//! Runs a schedule once a tick.
//!
//! Bevy's executor spends as long on its bookkeeping as a small world does on a phase. So Bevy checks and orders the
//! systems, and they are then called from a plain list.

use bevy_ecs::{
    change_detection::Tick,
    error::{BevyError, ErrorContext, FallbackErrorHandler},
    schedule::{
        ConditionWithAccess, FlattenedDependencies, IntoScheduleConfigs, LogLevel, NodeId, Schedule,
        ScheduleBuildError, ScheduleBuildPass, ScheduleBuildSettings, ScheduleGraph, Schedules, SingleThreadedExecutor,
        SystemKey, SystemSetKey, graph::DiGraph,
    },
    system::{RunSystemError, ScheduleSystem, System, SystemAccess, SystemParamValidationError},
    utils::prelude::DebugName,
    world::World,
};
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex},
};

pub(super) const UNREGISTERED: &str =
    "register a resource with `model.resource::<T>()` and a layer with `model.layer(..)`, in the model's `declare`";

pub(super) struct Runner {
    schedule: Schedule,
    noted: NotedOrder,
    list: Vec<SystemKey>,
    /// The sets that have run conditions.
    guarded: Vec<GuardedSet>,
    has_conditions: bool,
}

struct GuardedSet {
    key: SystemSetKey,
    members: Vec<SystemKey>,
    /// Whether they hold in this tick, once its first member has asked.
    holds: Option<bool>,
}

impl Runner {
    pub fn new(mut schedule: Schedule) -> Self {
        let noted = NotedOrder::default();
        schedule.add_build_pass(noted.clone());
        Self { schedule, noted, list: Vec::new(), guarded: Vec::new(), has_conditions: false }
    }

    pub fn graph(&self) -> &ScheduleGraph {
        self.schedule.graph()
    }

    /// It must be built again before it runs.
    pub fn add_systems<Marker>(&mut self, systems: impl IntoScheduleConfigs<ScheduleSystem, Marker>) {
        self.schedule.add_systems(systems);
    }

    pub fn build(&mut self, world: &mut World) -> Result<(), ScheduleBuildError> {
        let ignored = world.get_resource::<Schedules>().map(|all| all.ignored_scheduling_ambiguities.clone());
        let graph = self.schedule.graph_mut();
        graph.initialize(world);
        graph.build_schedule(world, &ignored.unwrap_or_default())?;
        self.list = std::mem::take(&mut self.noted.0.lock().expect("nothing panics while it is held"));
        let guarded = graph.system_sets.iter().filter(|(.., conditions)| !conditions.is_empty());
        self.guarded =
            guarded.map(|(key, ..)| GuardedSet { key, members: members(graph, key.into()), holds: None }).collect();
        self.has_conditions =
            !self.guarded.is_empty() || self.list.iter().any(|&key| graph.systems.has_conditions(key));
        Ok(())
    }

    /// Puts fresh copies in place of the systems that it was made with, and so forgets all that those kept.
    pub fn renew(&mut self, world: &mut World, mut fresh: Schedule) {
        let (own, fresh) = (self.schedule.graph_mut(), fresh.graph_mut());
        fresh.initialize(world);
        for key in Vec::from_iter(fresh.systems.iter().map(|(key, ..)| key)) {
            std::mem::swap(&mut own.systems[key], &mut fresh.systems[key]);
            own.systems
                .get_conditions_mut(key)
                .zip(fresh.systems.get_conditions_mut(key))
                .into_iter()
                .for_each(|(a, b)| std::mem::swap(a, b));
        }
        for set in &self.guarded {
            let pair = own.system_sets.get_conditions_mut(set.key).zip(fresh.system_sets.get_conditions_mut(set.key));
            pair.into_iter().filter(|(_, fresh)| !fresh.is_empty()).for_each(|(a, b)| std::mem::swap(a, b));
        }
    }

    fn conditions(&self) -> impl Iterator<Item = &ConditionWithAccess> {
        let graph = self.graph();
        let of_systems = self.list.iter().filter_map(|&key| graph.systems.get_conditions(key));
        of_systems.chain(self.guarded.iter().filter_map(|set| graph.system_sets.get_conditions(set.key))).flatten()
    }

    /// Each system and then each run condition: its name, what it takes, and when it last ran.
    pub fn all(&self) -> impl Iterator<Item = (DebugName, &SystemAccess, Tick)> {
        let systems = self
            .list
            .iter()
            .map(|&key| &self.graph().systems[key])
            .map(|it| (it.name(), it.access(), it.get_last_run()));
        systems.chain(self.conditions().map(|it| (it.condition.name(), &it.access, it.condition.get_last_run())))
    }

    /// Sets when each of [`Runner::all`] last ran, which decides what it sees as changed.
    #[inline]
    pub fn set_last_runs(&mut self, mut last_run: impl FnMut(Tick) -> Tick) {
        let graph = self.schedule.graph_mut();
        for &key in &self.list {
            let tick = last_run(graph.systems[key].get_last_run());
            graph.systems[key].set_last_run(tick);
        }
        let mut set = |conditions: Option<&mut Vec<ConditionWithAccess>>| {
            conditions
                .into_iter()
                .flatten()
                .for_each(|it| it.condition.set_last_run(last_run(it.condition.get_last_run())));
        };
        if self.has_conditions {
            self.list.iter().for_each(|&key| set(graph.systems.get_conditions_mut(key)));
            self.guarded.iter().for_each(|guarded| set(graph.system_sets.get_conditions_mut(guarded.key)));
        }
    }

    #[inline]
    pub fn run(&mut self, world: &mut World) {
        if let Some(check) = world.check_change_ticks() {
            self.set_last_runs(|mut tick| (tick.check_tick(check), tick).1);
        }
        for place in 0..self.list.len() {
            let key = self.list[place];
            if self.has_conditions && !self.is_due(key, world) {
                continue;
            }
            let system = &mut self.schedule.graph_mut().systems[key];
            let error = match catch_unwind(AssertUnwindSafe(|| system.run((), world))) {
                Ok(Err(RunSystemError::Failed(error))) => error,
                Ok(_) => continue,
                Err(panic) => BevyError::panic("System panicked", panic),
            };
            // As Bevy's executor does, and the actors born before the failure need their entities.
            system.apply_deferred(world);
            handle(world, error, ErrorContext::System { name: system.name(), last_run: system.get_last_run() });
        }
    }

    /// As in Bevy, every condition is asked even if another has failed.
    #[cold]
    fn is_due(&mut self, key: SystemKey, world: &mut World) -> bool {
        let (graph, is_first) = (self.schedule.graph_mut(), self.list.first() == Some(&key));
        let system = graph.systems[key].name();
        let mut all_hold = |conditions: Option<&mut Vec<ConditionWithAccess>>, on_set| {
            let verdicts = conditions.into_iter().flatten().map(|ConditionWithAccess { condition, .. }| {
                condition.run((), world).unwrap_or_else(|error| {
                    if let RunSystemError::Failed(error) = error {
                        let (name, last_run) = (condition.name(), condition.get_last_run());
                        handle(
                            world,
                            error,
                            ErrorContext::RunCondition { name, last_run, system: system.clone(), on_set },
                        );
                    }
                    false
                })
            });
            verdicts.filter(|holds| !holds).count() == 0
        };
        let mut is_due = true;
        for set in &mut self.guarded {
            set.holds.take_if(|_| is_first);
            if set.members.contains(&key) {
                is_due &=
                    *set.holds.get_or_insert_with(|| all_hold(graph.system_sets.get_conditions_mut(set.key), true));
            }
        }
        is_due & all_hold(graph.systems.get_conditions_mut(key), false)
    }
}

/// The systems in a set, at any depth.
fn members(graph: &ScheduleGraph, node: NodeId) -> Vec<SystemKey> {
    node.as_system().map_or_else(
        || graph.hierarchy().neighbors(node).flat_map(|member| members(graph, member)).collect(),
        |key| vec![key],
    )
}

#[cold]
fn handle(world: &mut World, error: BevyError, context: ErrorContext) {
    explain_errors(world);
    world.fallback_error_handler()(error, context);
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

/// Notes the order in which Bevy has put the systems.
#[derive(Clone, Debug, Default)]
struct NotedOrder(Arc<Mutex<Vec<SystemKey>>>);

impl ScheduleBuildPass for NotedOrder {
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
        let order = dependencies.toposort().map_err(ScheduleBuildError::FlatDependencySort)?;
        *self.0.lock().expect("nothing panics while it is held") = order.to_vec();
        Ok(())
    }
}
