//! Which patrol route an entity follows.

use std::sync::Arc;

use super::{Agent, Body, View, Warning, WarningCode};
use crate::logic::did_you_mean;
use crate::places::Waypoint;

impl Body {
    /// The name of the shared route that it follows, if it follows one.
    pub fn route_name<'a>(&'a self, view: &View) -> Option<&'a Arc<str>> {
        let patrol = &self.cold.patrol;
        [&patrol.switched, &patrol.defined].into_iter().flatten().find(|name| view.routes.contains_key(*name))
    }

    pub fn route<'a>(&'a self, view: &'a View) -> &'a [Waypoint] {
        self.route_name(view).map_or(&self.cold.route, |name| &view.routes[name])
    }

    /// With `None` it goes back to the route that its definition gives it.
    pub(crate) fn switch_route(&mut self, view: &View, name: Option<&str>) -> Result<(), Warning> {
        if let Some(name) = name.filter(|&name| !view.routes.contains_key(name)) {
            let hint = did_you_mean(name, view.routes.keys().map(|name| &**name)).unwrap_or_default();
            return Err(
                Warning::new(WarningCode::UnknownRoute, format!("There is no route `{name}`.{hint}")).about(name)
            );
        }
        let before = self.route_name(view).cloned();
        self.cold.patrol.switched = name.map(Arc::from);
        if self.route_name(view) != before.as_ref() {
            self.restart_route();
        }
        Ok(())
    }

    /// A route that was switched to stays, unless the definition now names another.
    pub(crate) fn define_routes(&mut self, own: &[Waypoint], shared: Option<&str>) {
        if self.cold.route != own {
            self.cold.route = own.to_vec();
        }
        if self.cold.patrol.defined.as_deref() != shared {
            self.cold.patrol.defined = shared.map(Arc::from);
            self.cold.patrol.switched = None;
            self.restart_route();
        }
    }

    fn restart_route(&mut self) {
        self.cold.patrol.is_route_new = true;
        self.cold.route_progress = None;
        self.cold.interrupted_leg = None;
    }
}

/// The agent's route.
impl Agent<'_> {
    /// The agent's patrol route: the shared one that it follows, or else its own. If that is empty, a warning event is
    /// raised once.
    pub fn route(&mut self) -> &[Waypoint] {
        if self.body.route(self.view).is_empty() {
            let message = "It was told to patrol, but has no route. Add waypoints for it in the level.";
            self.body.warn_once(Warning::new(WarningCode::NoRoute, message));
        }
        self.body.route(self.view)
    }
}
