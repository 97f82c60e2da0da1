//! Making the parameters agree with what a scenario draws.

use super::Start;
use crate::{Result, Settings, Shape};

fn size_of(settings: &Settings) -> Option<(u32, u32)> {
    settings.layout(None).ok().map(|layout| (layout.shape.rows(), layout.shape.cols()))
}

impl Start {
    /// The rows and columns of its grid, if it can have one.
    pub(super) fn size(&self) -> Option<(u32, u32)> {
        let saved = self.save.as_ref().map(|(_, snapshot)| (snapshot.shape().rows(), snapshot.shape().cols()));
        saved.or(self.drawing.size()).or_else(|| size_of(&self.settings))
    }

    /// A shape of the model's kind.
    pub(super) fn usual_shape(&self) -> Shape {
        let layout = self.settings.layout(None).or_else(|_| self.model().settings().layout(None));
        layout.map_or(Shape::new(1, 1), |layout| layout.shape)
    }

    /// Sets the parameters that give the size as the map or a layer has it, or says which of those given disagree.
    pub(super) fn fit(&mut self) -> Result<()> {
        let (what, place) = match (&self.drawing.map, self.drawing.layers.first()) {
            (Some(map), _) => ("map", &map.place),
            (None, Some(layer)) => ("layer", &layer.place),
            (None, None) => return Ok(()),
        };
        let (Some((rows, cols)), mut fitted) = (self.drawing.size(), self.settings.clone()) else { return Ok(()) };
        let size_params = self.model().0.size_params;
        for (name, side) in
            size_params.into_iter().flatten().zip([rows, cols]).filter(|(name, _)| !self.given.contains(name))
        {
            // Past the parameter's range the grid is still of the drawn size.
            let _ = fitted.set(name, side);
        }
        let sets_the_size = |name: &&&str| {
            size_params.is_some_and(|names| names.contains(name))
                || size_of(&self.without(name)) != size_of(&self.settings)
        };
        let is_starting_number = |name: &&&str| self.drawing.map.is_some() && !sets_the_size(name);
        if let Some(name) =
            self.given.iter().filter(is_starting_number).find(|name| self.agrees_with_the_map(name) == Some(false))
        {
            return Err(place.fault(format!(
                "the map replaces the starting population, and `{name}` must agree with it or be left out"
            )));
        }
        let culprits: Vec<_> = self.given.iter().filter(sets_the_size).map(|name| format!("`{name}`")).collect();
        if size_of(&fitted) == Some((rows, cols)) {
            self.settings = fitted;
        } else if !culprits.is_empty() {
            let culprits = culprits.join(" and ");
            return Err(place.fault(format!(
                "the {what} is {rows} × {cols} cells, and {culprits} must agree with it or be left out"
            )));
        }
        Ok(())
    }

    /// Whether the starting numbers that a parameter changes are those drawn. `None` if it changes none.
    pub(super) fn agrees_with_the_map(&self, name: &str) -> Option<bool> {
        let (asked, usual) = (self.settings.layout(None).ok()?, self.without(name).layout(None).ok()?);
        let numbers = self.model().all_species().zip(asked.starting.into_iter().zip(usual.starting));
        let changed = numbers.filter(|(_, (asked, usual))| asked != usual);
        changed.map(|(species, (asked, _))| asked == self.drawing.count(species)).reduce(|all, next| all && next)
    }

    /// The settings with one parameter at its default.
    fn without(&self, name: &str) -> Settings {
        let mut settings = self.settings.clone();
        let _ = self.settings.spec(name).and_then(|spec| settings.set(name, spec.default.clone()));
        settings
    }
}
