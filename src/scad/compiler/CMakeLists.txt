kerf_add_library(
  SOURCES argument_matching.cpp call_plan.cpp compiler.cpp control_flow.cpp evaluator.cpp expressions.cpp
          function_calls.cpp loop_nest.cpp module_calls.cpp statements.cpp
  PUBLIC kerf_scad_runtime
  PRIVATE kerf_scad_builtins)
