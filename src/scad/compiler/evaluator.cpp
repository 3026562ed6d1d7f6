#include "scad/compiler/evaluator.h"

#include <cmath>

#include "kerf/memory.h"
#include "scad/builtins/modules.h"
#include "scad/compiler/compiler.h"
#include "scad/runtime/value_text.h"
#include "support/rethrow.h"

namespace kerf::scad {
namespace {

class ProgramRun {
 public:
  ProgramRun(const Program& program, const EvaluationSettings& settings, MessageLog& messages)
      : settings_(settings), messages_(messages), machine_(program, settings.machine, messages) {}

  Evaluation run() {
    Safepoint::get_current().set_interrupt_handler([this](const std::exception_ptr& reason) {
      try {
        std::rethrow_exception(reason);
      } catch (const MemoryLimitError&) {
        return;  // The caller waits until the memory is free.
      } catch (const Error& error) {
        report_and_rethrow(error);
      }
    });
    try {
      return evaluate();
    } catch (const HardWarning& warning) {
      report_call_stack();
      throw Error(warning);
    } catch (const Error& error) {
      report_and_rethrow(error);
    } catch (const std::bad_alloc&) {
      report_and_rethrow(Error("there is not enough memory to evaluate the script"));
    }
  }

 private:
  Evaluation evaluate() {
    const Program& program = machine_.program;
    for (const Diagnostic& warning : program.warnings) machine_.warn_at(warning.location, warning.message);
    bind_initial_specials();
    const ParsedFile& overrides = overrides_.emplace(parse_file({settings_.overrides, Symbol("<parameters>")}));
    FileUnit& unit = compiler_.create_unit(*program.main_file, &overrides);
    const Block& block = *compiler_.compile_block(unit.statements, *unit.scope);
    Value* frame = machine_.create_heap_frame(unit.scope->layout->slot_count, {});
    machine_.heap.pin(Machine::make_link(frame));
    unit.unique_frame = frame;
    block.run_statements(machine_, block.enter(machine_, frame));
    if (const std::optional<SourceLocation> second = machine_.graph.find_second_root()) {
      machine_.warn_at(*second, "More than one Root Modifier (!)");
    }
    return {.camera = read_camera(*unit.scope, frame),
            .data_files = {machine_.data_files.begin(), machine_.data_files.end()},
            .graph = machine_.graph.finish(program.main_file->root->location, program.dialect)};
  }

  void bind_initial_specials() {
    const auto bind = [&](std::string_view name, Value value) {
      machine_.specials.bind(machine_.specials.get_cell(Symbol(name)), value);
    };
    // 2021.01 shows a script these values, whatever the camera is.
    const Camera camera = machine_.is_development_dialect ? settings_.camera : Camera{.rotation = {}, .distance = 500};
    bind("$fn", Value(0.0));
    bind("$fa", Value(12.0));
    bind("$fs", Value(2.0));
    bind("$t", Value(settings_.time));
    bind("$preview", Value::from_bool(settings_.is_preview));
    bind("$vpt", machine_.heap.create_number_list(camera.target));
    bind("$vpr", machine_.heap.create_number_list(camera.rotation));
    bind("$vpd", Value(camera.distance));
    bind("$vpf", Value(camera.field_of_view));
  }

  /// A variable of the wrong shape warns, and leaves the default.
  std::optional<Camera> read_camera(const Scope& scope, const Value* frame) {
    std::optional<Camera> camera;
    const auto read = [&]<class Field>(std::string_view name, Field Camera::* field) {
      const Variable* variable = scope.variables.find(Symbol(name));
      if (variable == nullptr) return;
      const Value value = frame[variable->slot];
      Field converted{};
      if constexpr (std::is_same_v<Field, Point>) {
        if (!read_finite_vector(value, converted))
          return machine_.warn_at({}, std::format("Unable to convert {}={} to a vec3 or vec2 of numbers", name, value));
      } else {
        converted = value.get_number();
        if (!std::isfinite(converted))
          return machine_.warn_at({}, std::format("Unable to convert {}={} to a number", name, value));
      }
      if (!camera) camera.emplace();
      (*camera).*field = converted;
    };
    read("$vpr", &Camera::rotation);
    read("$vpt", &Camera::target);
    read("$vpd", &Camera::distance);
    read("$vpf", &Camera::field_of_view);
    if (camera && !settings_.has_fixed_camera) machine_.warn_at({}, "Viewall and autocenter disabled in favor of $vp*");
    return camera;
  }

  /// An error without a location gets that of the innermost statement, loop or call.
  [[noreturn]] void report_and_rethrow(const Error& error) {
    const std::span<const SyntaxNode* const> calls = machine_.get_call_stack();
    Place place = error.place();
    if (place.line == 0) place = calls.empty() ? Place{machine_.program.main_path} : calls.back()->location.to_place();
    messages_.add(
        "ERROR", error.cause(),
        {Symbol(place.file), static_cast<std::uint32_t>(place.line), static_cast<std::uint32_t>(place.column)});
    report_call_stack();
    rethrow_with_context(error, error.cause(), place);
  }

  /// Of a deep stack, the innermost and the outermost entries are shown.
  void report_call_stack() {
    std::vector<const SyntaxNode*> calls;
    std::ranges::copy_if(
        machine_.get_call_stack() | std::views::reverse, std::back_inserter(calls), [](const SyntaxNode* site) {
          return site->kind == SyntaxKind::kCall || site->kind == SyntaxKind::kAssignment || site->is_instantiation();
        });
    const std::size_t shown_count = std::min(calls.size(), settings_.max_trace_depth);
    const std::size_t inner_count = shown_count - shown_count / 3;
    for (std::size_t index = 0; index < shown_count; ++index) {
      if (index == inner_count && shown_count < calls.size()) {
        messages_.add("TRACE", std::format("*** Excluding {} frames ***", calls.size() - shown_count));
      }
      const SyntaxNode& site = *calls[index < inner_count ? index : calls.size() - shown_count + index];
      messages_.add("TRACE",
                    site.kind == SyntaxKind::kAssignment ? std::format("assignment to '{}'", site.name)
                                                         : std::format("called by '{}'", get_callee_name(site)),
                    site.location);
    }
  }

  const EvaluationSettings& settings_;
  MessageLog& messages_;
  std::optional<ParsedFile> overrides_;
  Machine machine_;
  Compiler compiler_{machine_};
};

}  // namespace

Evaluation evaluate_program(std::shared_ptr<const Program> program, const EvaluationSettings& settings) {
  // An interrupted worker may outlive this call.
  struct SharedState {
    std::shared_ptr<const Program> program;
    EvaluationSettings settings;
    MessageLog messages;
    Evaluation evaluation;
  };
  const auto state = std::make_shared<SharedState>(std::move(program), settings);
  state->settings.on_message = nullptr;
  const auto deliver_messages = [&] {
    for (const std::string& line : state->messages.take_lines()) {
      if (settings.on_message) settings.on_message(line);
    }
  };
  try {
    run_on_workers(
        1, [state] { state->evaluation = ProgramRun(*state->program, state->settings, state->messages).run(); },
        deliver_messages);
  } catch (const Error&) {
    deliver_messages();
    throw;
  }
  deliver_messages();
  return std::move(state->evaluation);
}

}  // namespace kerf::scad
