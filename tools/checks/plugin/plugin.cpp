#include "tools/checks/plugin/plugin.hpp"

pools::Status wait_in_plugin(const Target* target) {
  const auto wait = [](auto* mechanism) {
    if constexpr (requires { mechanism->wait(); }) {
      return mechanism->wait();
    } else if constexpr (requires { mechanism->receive(); }) {
      return mechanism->receive().status;
    } else {
      return mechanism->close();
    }
  };
  return std::visit(wait, *target);
}
