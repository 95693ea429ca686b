# perfbisect tracks its own VM. The programs come from the suite, so every revision runs the same.
build: make -C vm -j2
branches: [main]
suite: vm/bench
benchmarks:
  allocation:
    run: vm/build/pbvm $PERFBISECT_SUITE/allocation.lua
    op-profile: vm/build/pbvm --profile-ops $PERFBISECT_SUITE/allocation.lua
    remarks: vm/build/pbvm --remarks $PERFBISECT_SUITE/allocation.lua
  arrays:
    run: vm/build/pbvm $PERFBISECT_SUITE/arrays.lua
    op-profile: vm/build/pbvm --profile-ops $PERFBISECT_SUITE/arrays.lua
    remarks: vm/build/pbvm --remarks $PERFBISECT_SUITE/arrays.lua
  calls:
    run: vm/build/pbvm $PERFBISECT_SUITE/calls.lua
    op-profile: vm/build/pbvm --profile-ops $PERFBISECT_SUITE/calls.lua
    remarks: vm/build/pbvm --remarks $PERFBISECT_SUITE/calls.lua
  closures:
    run: vm/build/pbvm $PERFBISECT_SUITE/closures.lua
    op-profile: vm/build/pbvm --profile-ops $PERFBISECT_SUITE/closures.lua
    remarks: vm/build/pbvm --remarks $PERFBISECT_SUITE/closures.lua
  coroutines:
    run: vm/build/pbvm $PERFBISECT_SUITE/coroutines.lua
    op-profile: vm/build/pbvm --profile-ops $PERFBISECT_SUITE/coroutines.lua
    remarks: vm/build/pbvm --remarks $PERFBISECT_SUITE/coroutines.lua
  fields:
    run: vm/build/pbvm $PERFBISECT_SUITE/fields.lua
    op-profile: vm/build/pbvm --profile-ops $PERFBISECT_SUITE/fields.lua
    remarks: vm/build/pbvm --remarks $PERFBISECT_SUITE/fields.lua
  floats:
    run: vm/build/pbvm $PERFBISECT_SUITE/floats.lua
    op-profile: vm/build/pbvm --profile-ops $PERFBISECT_SUITE/floats.lua
    remarks: vm/build/pbvm --remarks $PERFBISECT_SUITE/floats.lua
  generic:
    run: vm/build/pbvm $PERFBISECT_SUITE/generic.lua
    op-profile: vm/build/pbvm --profile-ops $PERFBISECT_SUITE/generic.lua
    remarks: vm/build/pbvm --remarks $PERFBISECT_SUITE/generic.lua
  integers:
    run: vm/build/pbvm $PERFBISECT_SUITE/integers.lua
    op-profile: vm/build/pbvm --profile-ops $PERFBISECT_SUITE/integers.lua
    remarks: vm/build/pbvm --remarks $PERFBISECT_SUITE/integers.lua
  maps:
    run: vm/build/pbvm $PERFBISECT_SUITE/maps.lua
    op-profile: vm/build/pbvm --profile-ops $PERFBISECT_SUITE/maps.lua
    remarks: vm/build/pbvm --remarks $PERFBISECT_SUITE/maps.lua
  metamethods:
    run: vm/build/pbvm $PERFBISECT_SUITE/metamethods.lua
    op-profile: vm/build/pbvm --profile-ops $PERFBISECT_SUITE/metamethods.lua
    remarks: vm/build/pbvm --remarks $PERFBISECT_SUITE/metamethods.lua
  methods:
    run: vm/build/pbvm $PERFBISECT_SUITE/methods.lua
    op-profile: vm/build/pbvm --profile-ops $PERFBISECT_SUITE/methods.lua
    remarks: vm/build/pbvm --remarks $PERFBISECT_SUITE/methods.lua
  mix:
    run: vm/build/pbvm $PERFBISECT_SUITE/mix.lua
    op-profile: vm/build/pbvm --profile-ops $PERFBISECT_SUITE/mix.lua
    remarks: vm/build/pbvm --remarks $PERFBISECT_SUITE/mix.lua
  # At -O0 the move and the loop opcode run as written, each in its own handler.
  move:
    run: vm/build/pbvm -O0 $PERFBISECT_SUITE/move.lua
    op-profile: vm/build/pbvm -O0 --profile-ops $PERFBISECT_SUITE/move.lua
  move_control:
    run: vm/build/pbvm -O0 $PERFBISECT_SUITE/move_control.lua
    op-profile: vm/build/pbvm -O0 --profile-ops $PERFBISECT_SUITE/move_control.lua
  strings:
    run: vm/build/pbvm $PERFBISECT_SUITE/strings.lua
    op-profile: vm/build/pbvm --profile-ops $PERFBISECT_SUITE/strings.lua
    remarks: vm/build/pbvm --remarks $PERFBISECT_SUITE/strings.lua
