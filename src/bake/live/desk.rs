//! What a live bake's owner and its worker leave for each other. No lock is held for longer than an assignment.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use glam::Vec3;

use super::Update;
use crate::bake::Progress;
use crate::bake::pass::Shelf;
use crate::error::Result;
use crate::lock;
use crate::scene::Scene;

/// If each edit cancelled the bake, a player who digs without pause would never see a hole. So a bake may go on for as long
/// as edits had already waited when it began, up to this. With more, a slow bake would hold up the edits after it.
const LONGEST_GRACE: Duration = Duration::from_secs(2);

type Bell = Arc<dyn Fn() + Send + Sync>;

pub(super) struct Desk {
    pub tiles: Shelf,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// The newest scene, until the worker takes it.
    order: Option<Arc<Scene>>,
    /// When the oldest edit was made that no bake has answered.
    waiting_since: Option<Instant>,
    round: Option<Round>,
    updates: VecDeque<Result<Update>>,
    focus: Vec3,
    bell: Option<Bell>,
    is_closed: bool,
}

/// The bake that is under way.
struct Round {
    fraction: f32,
    is_stale: bool,
    grace_ends: Instant,
}

impl State {
    fn is_working(&self) -> bool {
        self.order.is_some() || self.round.is_some()
    }

    fn outdate(&mut self, has_grace: bool) {
        let now = Instant::now();
        self.waiting_since = Some(self.waiting_since.unwrap_or(now)).filter(|_| has_grace);
        if let Some(round) = &mut self.round {
            (round.is_stale, round.grace_ends) = (true, if has_grace { round.grace_ends } else { now });
        }
    }
}

impl Desk {
    pub fn new(tiles: Shelf) -> Self {
        Self { tiles, state: Mutex::default(), changed: Condvar::new() }
    }

    pub fn order(&self, scene: &Arc<Scene>, has_grace: bool) {
        let mut state = lock(&self.state);
        state.order = Some(Arc::clone(scene));
        state.outdate(has_grace);
        self.changed.notify_all();
    }

    /// Lets go of a scene that is about to be edited, which would else be copied.
    pub fn release_scene(&self) {
        lock(&self.state).order = None;
    }

    pub fn withdraw(&self) {
        let mut state = lock(&self.state);
        state.order = None;
        state.outdate(false);
    }

    pub fn close(&self) {
        self.withdraw();
        lock(&self.state).is_closed = true;
        self.changed.notify_all();
    }

    pub fn collect(&self, waits: bool) -> Result<Option<Update>> {
        self.wait_while(|state| waits && state.updates.is_empty() && state.is_working()).updates.pop_front().transpose()
    }

    pub fn is_idle(&self) -> bool {
        let state = lock(&self.state);
        !state.is_working() && state.updates.is_empty()
    }

    pub fn progress(&self) -> Option<Progress> {
        let state = lock(&self.state);
        let current = state.round.as_ref().filter(|round| !round.is_stale).map(|round| round.fraction);
        current.or(state.order.as_ref().map(|_| 0.0)).map(|fraction| Progress { fraction })
    }

    pub fn set_bell(&self, bell: Bell) {
        lock(&self.state).bell = Some(Arc::clone(&bell));
        // It may have been missed.
        bell();
    }

    pub fn set_focus(&self, point: Vec3) {
        lock(&self.state).focus = point;
    }

    pub fn focus(&self) -> Vec3 {
        lock(&self.state).focus
    }

    /// Waits for a scene to bake. There is none once the owner is gone.
    pub fn begin_round(&self) -> Option<Arc<Scene>> {
        let mut state = self.wait_while(|state| state.order.is_none() && !state.is_closed);
        let grace = state.waiting_since.map_or(Duration::ZERO, |since| since.elapsed().min(LONGEST_GRACE));
        state.round = Some(Round { fraction: 0.0, is_stale: false, grace_ends: Instant::now() + grace });
        state.order.take()
    }

    pub fn advance(&self, fraction: f32) {
        lock(&self.state).round.iter_mut().for_each(|round| round.fraction = round.fraction.max(fraction));
    }

    pub fn is_cancelled(&self) -> bool {
        lock(&self.state).round.as_ref().is_some_and(|round| round.is_stale && Instant::now() >= round.grace_ends)
    }

    /// What an edit changed has arrived, so the rest of this round is no reason to keep the next edit waiting.
    pub fn end_grace(&self) {
        let mut state = lock(&self.state);
        state.waiting_since = None;
        state.round.iter_mut().for_each(|round| round.grace_ends = Instant::now());
    }

    pub fn deliver(&self, update: Update) {
        self.post(|state| state.updates.push_back(Ok(update)));
    }

    /// A round that was cancelled has no last word.
    pub fn end_round(&self, last: Option<Result<Update>>) {
        self.post(|state| {
            state.waiting_since = state.waiting_since.filter(|_| last.is_none());
            state.updates.extend(last);
            state.round = None;
        });
    }

    fn post(&self, change: impl FnOnce(&mut State)) {
        let mut state = lock(&self.state);
        change(&mut state);
        let bell = state.bell.clone();
        drop(state);
        self.changed.notify_all();
        bell.into_iter().for_each(|ring| ring());
    }

    fn wait_while(&self, condition: impl FnMut(&mut State) -> bool) -> MutexGuard<'_, State> {
        self.changed.wait_while(lock(&self.state), condition).unwrap_or_else(PoisonError::into_inner)
    }
}
