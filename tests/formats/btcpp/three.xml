<root main_tree_to_execute="Old">
  <BehaviorTree ID="Old">
    <SequenceStar>
      <SubTree ID="Door" open="is_open"/>
      <SubTreePlus ID="Door" open="true" __autoremap="1"/>
      <Parallel success_threshold="1" failure_threshold="2"><Door/><Action ID="Wave" times="2"/></Parallel>
      <Decorator ID="RateController" hz="1.0"><ForceFailure><AlwaysFailure/></ForceFailure></Decorator>
    </SequenceStar>
  </BehaviorTree>
  <BehaviorTree ID="Door"><KeepRunningUntilFailure><Knock loud="{open}"/></KeepRunningUntilFailure></BehaviorTree>
</root>
