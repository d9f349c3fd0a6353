<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4" main_tree_to_execute="Main">
  <!-- Fetch &amp; carry -->
  <BehaviorTree ID="Main">
    <ReactiveFallback name="top">
      <Inverter><Condition ID="IsCharged" level="{@battery}"/></Inverter>
      <Sequence _skipIf="done" _onSuccess="done := true">
        <SetBlackboard output_key="room" value="kitchen"/>
        <Script code="tries := 3"/>
        <RetryUntilSuccessful num_attempts="3">
          <Timeout msec="500"><SubTree ID="Go" place="{room}" speed="0.5" _autoremap="false"/></Timeout>
        </RetryUntilSuccessful>
        <Parallel success_count="-1" failure_count="1"><Sleep msec="20"/><AlwaysSuccess/></Parallel>
        <Repeat num_cycles="{tries}"><Delay delay_msec="10"><Prowl_Wait seconds="1"/></Delay></Repeat>
      </Sequence>
    </ReactiveFallback>
  </BehaviorTree>
  <BehaviorTree ID="Go">
    <IfThenElse><Drive to="{place}" speed="{=}" result="{how}"/><UnsetBlackboard key="how"/></IfThenElse>
  </BehaviorTree>
  <TreeNodesModel>
    <Condition ID="IsCharged"><input_port name="level" type="double" default="0.2">How full.</input_port></Condition>
    <Action ID="Drive">
      <input_port name="to" type="std::string"/><inout_port name="speed"/><output_port name="result" type="int"/>
    </Action>
    <SubTree ID="Go"><input_port name="place"/><input_port name="speed" default="1"/></SubTree>
  </TreeNodesModel>
</root>
