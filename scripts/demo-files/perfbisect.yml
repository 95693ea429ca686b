# The runs are short, so that the demo is. -O0 keeps the optimizer from removing a loop.
# CPU time, because the browser that watches shares the machine.
build: make -C vm -j$(nproc)
branches: [main]
suite: vm/bench
threshold: 4
budget: 1m
benchmarks:
  move:
    run: vm/build/pbvm -O0 $PERFBISECT_SUITE/move.lua 6000000
    metric: cpu-time
  callbacks:
    run: vm/build/pbvm -O0 $PERFBISECT_SUITE/callbacks.lua
    metric: cpu-time
  generic:
    run: vm/build/pbvm $PERFBISECT_SUITE/generic.lua 800000
    metric: cpu-time
    op-profile: vm/build/pbvm --profile-ops $PERFBISECT_SUITE/generic.lua 80000
    remarks: vm/build/pbvm --remarks $PERFBISECT_SUITE/generic.lua 8
  constants:
    run: vm/build/pbvm -O0 $PERFBISECT_SUITE/constants.lua
    metric: cpu-time
