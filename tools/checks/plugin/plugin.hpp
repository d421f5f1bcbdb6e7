#pragma once

// A program and a plugin, each with its own hidden copy of the pools' code. `make test-package`
// builds them, to show that a pool knows its own workers in both.

#include <variant>

#include "03-reusable-pool/basic_pool.hpp"
#include "03-reusable-pool/elastic_pool.hpp"
#include "04-func-pool/func_pool.hpp"
#include "04-func-pool/ring_pool.hpp"
#include "05-batch-results/batch.hpp"
#include "06-sync-process/sync_pool.hpp"

using Target = std::variant<pools::BasicPool*, pools::ElasticPool*, pools::FuncPool<pools::Task>*,
                            pools::RingPool<pools::Task>*, pools::BatchPool*, pools::Batch<int>*,
                            pools::Unit<int>*, pools::SyncPool<pools::Task, int>*>;

// Makes a call that waits for the target's workers.
extern "C" [[gnu::visibility("default")]] pools::Status wait_in_plugin(const Target* target);
