//! What agents do together: search maps, radio, meetings, and ring slots at a bearing.

mod bearings;
mod house;
mod maps;
mod meetings;
mod radio;
mod searching;
mod why;
