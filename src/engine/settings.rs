//! The values of a model's parameters, and the one place where they are checked.

use super::{AnyModel, Fields, layout::Layout};
use crate::{Error, Result, text};
use floe_components::params::ParamSpec;
use serde_json::Value;
use std::sync::{Arc, OnceLock};

/// A value for each parameter of some model, set by name. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Settings(Arc<Values>);

#[derive(Clone, Debug)]
struct Values {
    model: AnyModel,
    values: Vec<Value>,
    /// Checking costs more than a short run, so a batch does it once.
    checked: OnceLock<Layout>,
}

impl AnyModel {
    /// Its parameters at their defaults.
    pub fn settings(&self) -> Settings {
        Settings::new(self.clone(), self.0.params.iter().map(|spec| spec.default.clone()).collect())
    }
}

impl Settings {
    pub(super) fn new(model: AnyModel, values: Vec<Value>) -> Self {
        Self(Arc::new(Values { model, values, checked: OnceLock::new() }))
    }

    /// The model that they are for.
    #[inline]
    pub fn model(&self) -> &AnyModel {
        &self.0.model
    }

    /// The value of a parameter.
    pub fn get(&self, name: &str) -> Result<&Value> {
        Ok(&self.0.values[self.place(name)?])
    }

    /// Sets a parameter to a value, or to what text such as `"14.5"` or `"shuffled"` spells. Letter case does not
    /// matter, nor a hyphen for an underscore, nor `14` for `14.0`.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Result<()> {
        let place = self.place(name)?;
        let (value, own) = (conform(&self.model().0.params[place], &value.into())?, Arc::make_mut(&mut self.0));
        (own.values[place], own.checked) = (value, OnceLock::new());
        Ok(())
    }

    /// Every parameter by name, in the order of declaration.
    pub fn fields(&self) -> Fields {
        self.model().0.params.iter().map(|spec| spec.name.into()).zip(self.0.values.iter().cloned()).collect()
    }

    /// Says why no run can start with these values, if none can.
    pub fn check(&self) -> Result<()> {
        self.populated_layout().map(drop)
    }

    pub(crate) fn spec(&self, name: &str) -> Result<&ParamSpec> {
        Ok(&self.model().0.params[self.place(name)?])
    }

    /// As [`Settings::set`], for a run that has begun.
    pub(crate) fn set_live(&mut self, name: &str, value: &Value) -> Result<()> {
        let spec = self.spec(name)?;
        if !spec.live && conform(spec, value)? != *self.get(name)? {
            return Err(Error::Invalid(format!("`{}` cannot change once a run has begun", spec.name)));
        }
        self.set(name, value.clone())
    }

    /// Becomes a clone of `other`, at no cost if it is one already.
    pub(super) fn follow(&mut self, other: &Self) {
        if !Arc::ptr_eq(&self.0, &other.0) {
            *self = other.clone();
        }
    }

    /// What the model makes of the values, on a grid of its own choosing or of a given size.
    pub(crate) fn layout(&self, size: Option<(u32, u32)>) -> Result<Layout> {
        for (spec, value) in self.model().0.params.iter().zip(&self.0.values) {
            conform(spec, value)?;
        }
        let mut layout = self.model().0.typed.layout(&self.0.values)?;
        if let Some((rows, cols)) = size {
            layout.shape = layout.shape.resized(rows, cols);
        }
        layout.shape.check().map_err(Error::Invalid)?;
        Ok(layout)
    }

    /// The layout of a run that the model itself populates.
    pub(crate) fn populated_layout(&self) -> Result<&Layout> {
        if let Some(layout) = self.0.checked.get() {
            return Ok(layout);
        }
        let layout = self.populated_layout_at(None)?;
        Ok(self.0.checked.get_or_init(|| layout))
    }

    /// The same on a grid of a given size.
    pub(crate) fn populated_layout_at(&self, size: Option<(u32, u32)>) -> Result<Layout> {
        let layout = self.layout(size)?;
        self.model().0.typed.check_start(&layout)?;
        layout.check_start(&self.model().0.species).map(|()| layout)
    }

    fn place(&self, name: &str) -> Result<usize> {
        text::find("parameter", name, self.model().0.params.iter().map(|spec| spec.name))
    }
}

/// The value in the parameter's own type, if it is in range.
fn conform(spec: &ParamSpec, value: &Value) -> Result<Value> {
    let typed = value.as_str().map(str::trim);
    let conformed = match &spec.default {
        Value::Bool(_) => value.as_bool().or_else(|| typed?.to_lowercase().parse().ok()).map(Value::from),
        Value::Number(default) => {
            let exact = value.as_u64().or_else(|| typed?.parse().ok()).filter(|_| !default.is_f64());
            let in_range =
                |number: &f64| spec.range.as_ref().map_or(number.is_finite(), |range| range.contains(number));
            value.as_f64().or_else(|| typed?.parse().ok()).filter(in_range).and_then(|number| match exact {
                Some(exact) => Some(exact.into()),
                // Adding zero turns −0 into 0.
                None if default.is_f64() => Some((number + 0.0).into()),
                None => Some(text::json_number(number)).filter(Value::is_i64),
            })
        }
        Value::String(_) if spec.choices.is_empty() => typed.map(|_| value.clone()),
        Value::String(_) => {
            let squeezed = |name: &str| text::fold(name).replace('_', "");
            spec.choices.iter().find(|choice| choice.as_str().map(squeezed) == typed.map(squeezed)).cloned()
        }
        _ => Some(typed.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_else(|| value.clone())),
    };
    conformed.ok_or_else(|| {
        let shown = if value.is_null() {
            "NaN or infinite".into()
        } else {
            format!("`{}`", text::shortened(&text::bare(value)))
        };
        let comma = typed.is_some_and(|typed| typed.contains(',') && typed.replace(',', ".").parse::<f64>().is_ok());
        let advice =
            if comma && spec.default.is_number() { ", written with no comma (a fraction follows a point)" } else { "" };
        Error::BadValue { name: spec.name.into(), value: shown, expected: expected(spec) + advice }
    })
}

/// The values that a parameter can take, in words.
pub(crate) fn expected(spec: &ParamSpec) -> String {
    let range =
        spec.range.as_ref().map(|range| format!(" from {} to {}", range.start(), range.end())).unwrap_or_default();
    match &spec.default {
        Value::Bool(_) => "true or false".into(),
        Value::Number(default) if default.is_f64() => format!("a number{range}"),
        Value::Number(_) => format!("a whole number{range}"),
        _ if spec.choices.is_empty() => "text".into(),
        _ => spec.choices.iter().map(text::bare).collect::<Vec<_>>().join(" or "),
    }
}
