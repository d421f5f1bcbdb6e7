#include "04-func-pool/func_pool.hpp"

template <typename Arg>
using Pool = pools::FuncPool<Arg>;

#include "04-func-pool/tests/func_contract.hpp"
