# The runs are short, so that the demo is. -O0 keeps the optimizer from removing a loop.
build: make -C vm -j$(nproc) CFLAGS=-O2
branches: [main]
suite: vm/bench
threshold: 4
budget: 1m
benchmarks:
  move:
    run: vm/build/pbvm -O0 $PERFBISECT_SUITE/move.lua 6000000
  callbacks:
    run: vm/build/pbvm -O0 $PERFBISECT_SUITE/callbacks.lua
  generic:
    run: vm/build/pbvm $PERFBISECT_SUITE/generic.lua 800000
    remarks: vm/build/pbvm --remarks $PERFBISECT_SUITE/generic.lua 8
  constants:
    run: vm/build/pbvm -O0 $PERFBISECT_SUITE/constants.lua
