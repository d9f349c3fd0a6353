//! The codes of the checker's errors and warnings.

use prowl_base::codes::codes;

codes! {
    /// The kind of problem that a finding reports. The numbers are from 1000 to 1999.
    pub enum FindingCode {
        /// The problem is of none of the other kinds.
        Other = 1000 "other",
        /// A file or a folder cannot be read.
        FileUnreadable = 1100 "file_unreadable",
        /// A file cannot be written.
        FileUnwritable = 1101 "file_unwritable",
        /// A file's name does not end as its kind of asset requires.
        InvalidFileName = 1102 "invalid_file_name",
        /// An asset cannot be parsed.
        InvalidSyntax = 1103 "invalid_syntax",
        /// This release cannot read an asset's format version.
        UnsupportedVersion = 1104 "unsupported_version",
        /// The project needs a Cargo feature that this build does not have.
        FeatureMissing = 1105 "feature_missing",
        /// A path names an asset that the project does not have.
        MissingAsset = 1200 "missing_asset",
        /// A path names the wrong kind of asset.
        WrongAssetKind = 1201 "wrong_asset_kind",
        /// No kind of node or utility input has this name.
        UnknownNodeKind = 1202 "unknown_node_kind",
        /// A kind of node has no parameter with this name.
        UnknownParameter = 1203 "unknown_parameter",
        /// No state has this name.
        UnknownState = 1204 "unknown_state",
        /// No entity, squad, profile, behavior or other named thing has this name.
        UnknownName = 1205 "unknown_name",
        /// Two things have the same name.
        DuplicateName = 1206 "duplicate_name",
        /// A name is empty, reserved, or has characters that are not allowed.
        InvalidName = 1207 "invalid_name",
        /// Assets refer to each other in a cycle.
        Cycle = 1208 "cycle",
        /// Something that is required is empty.
        MissingValue = 1300 "missing_value",
        /// A node's parameter has a value that it cannot take.
        InvalidParameter = 1301 "invalid_parameter",
        /// A number is out of range or not finite, or a range is empty.
        OutOfRange = 1302 "out_of_range",
        /// Something is larger, or nested deeper, than Prowl allows.
        OverLimit = 1303 "over_limit",
        /// Two settings cannot be used together.
        ConflictingSettings = 1304 "conflicting_settings",
        /// A response curve's points are out of range or out of order.
        InvalidCurve = 1305 "invalid_curve",
        /// A key or a field is used with the wrong type.
        WrongType = 1400 "wrong_type",
        /// A key is read, but nothing writes it.
        KeyNeverWritten = 1401 "key_never_written",
        /// A transition waits for an event that nothing fires.
        EventNeverFired = 1402 "event_never_fired",
        /// A script fires an event that no transition waits for.
        EventNeverAwaited = 1403 "event_never_awaited",
        /// A subtree's key mapping is wrong.
        InvalidKeyMapping = 1404 "invalid_key_mapping",
        /// A node has too many or too few children.
        WrongChildCount = 1500 "wrong_child_count",
        /// A condition's abort setting can have no effect.
        UselessAbort = 1501 "useless_abort",
        /// A branch, state, transition or behavior can never run.
        Unreachable = 1502 "unreachable",
        /// A tree or a state machine has nothing to run.
        EmptyLogic = 1503 "empty_logic",
        /// Two transitions alternate forever.
        EndlessTransitions = 1504 "endless_transitions",
        /// An entity's logic needs a route or a squad that the entity does not have.
        MissingComponent = 1505 "missing_component",
        /// A Move To can follow the real position of a target that the agent does not see.
        FollowsUnseenTarget = 1506 "follows_unseen_target",
        /// A script does not compile, or its top level fails.
        ScriptError = 1600 "script_error",
        /// A script uses a function, a callback or a field that does not exist, or passes the wrong number of arguments.
        ScriptMistake = 1601 "script_mistake",
        /// A node calls a function that the entity's script does not have.
        UnknownScriptFunction = 1602 "unknown_script_function",
        /// A level or a prefab sets a field that the script does not have.
        UnknownScriptField = 1603 "unknown_script_field",
        /// A mesh file cannot be used.
        InvalidMesh = 1700 "invalid_mesh",
        /// Bake settings are wrong, or will give a poor navmesh.
        InvalidBakeSettings = 1701 "invalid_bake_settings",
        /// A level cannot be baked.
        BakeFailed = 1702 "bake_failed",
        /// A level's saved navmesh is missing, damaged or out of date.
        NavMeshNotBaked = 1703 "navmesh_not_baked",
        /// An entity, a waypoint, a link or a slot is off the navmesh, or cannot be reached.
        OffNavMesh = 1704 "off_navmesh",
        /// A level's geometry has no size, has the wrong scale, or has floors that face down.
        SuspectGeometry = 1705 "suspect_geometry",
        /// A door does not fill a doorway, so agents can walk around it or never meet it.
        DoorFitsNoDoorway = 1706 "door_fits_no_doorway",
        /// Nobody has or can get the key of a door.
        KeyNotHeld = 1707 "key_not_held",
        /// A scenario expects nothing.
        EmptyScenario = 1800 "empty_scenario",
    }
}
