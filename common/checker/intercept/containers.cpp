// std::list and std::map change and follow their links inside the compiled library, where no access
// is announced. The linker's --wrap sends those calls here first. flags.txt lists them.

#include <list>
#include <map>

#include "common/checker/core/baton.hpp"
#include "common/checker/memory/access.hpp"

namespace pools::testing::detail {

using ListNode = std::__detail::_List_node_base;
using TreeNode = std::_Rb_tree_node_base;

void hook(ListNode* node,
          ListNode* next) asm("__wrap__ZNSt8__detail15_List_node_base7_M_hookEPS0_");
void unhook(ListNode* node) asm("__wrap__ZNSt8__detail15_List_node_base9_M_unhookEv");
void transfer(ListNode* next, ListNode* first,
              ListNode* last) asm("__wrap__ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_");
void insert_in_tree(bool left, TreeNode* node, TreeNode* parent, TreeNode& header) asm(
    "__wrap__ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_");
TreeNode* erase_from_tree(TreeNode* node, TreeNode& header) asm(
    "__wrap__ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_");
TreeNode* next_node(TreeNode* node) asm("__wrap__ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base");
const TreeNode* next_const_node(const TreeNode* node) asm(
    "__wrap__ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base");
TreeNode* previous_node(TreeNode* node) asm(
    "__wrap__ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base");
const TreeNode* previous_const_node(const TreeNode* node) asm(
    "__wrap__ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base");

namespace {

void announce_write(const void* address, std::size_t size) {
  if (scheduled()) check_access({Action::write, address_of(address), size});
}

// The two links between a node and the one before it.
void announce_cut_before(ListNode* node) {
  announce_write(&node->_M_prev, sizeof(void*));
  announce_write(&node->_M_prev->_M_next, sizeof(void*));
}

// An iterator follows links that a balancing may change. The header is the root's red parent.
TreeNode* announce_walk_from(TreeNode* start) {
  if (!scheduled()) return start;
  check_access({Action::read, address_of(start), sizeof start->_M_color});
  const TreeNode* node = start;
  while (node->_M_parent != nullptr &&
         (node->_M_color != std::_S_red || node->_M_parent->_M_parent != node)) {
    node = node->_M_parent;
  }
  check_access({Action::read, address_of(node), sizeof node->_M_color});
  return start;
}

}  // namespace

void hook(ListNode* node, ListNode* next) {
  announce_cut_before(next);
  node->_M_hook(next);
}

void unhook(ListNode* node) {
  announce_cut_before(node);
  announce_cut_before(node->_M_next);
  node->_M_unhook();
}

void transfer(ListNode* next, ListNode* first, ListNode* last) {
  for (ListNode* node : {next, first, last}) announce_cut_before(node);
  next->_M_transfer(first, last);
}

// Any node may move as the tree is balanced. The header stands for all, since a search starts
// there.
void insert_in_tree(bool left, TreeNode* node, TreeNode* parent, TreeNode& header) {
  announce_write(&header, sizeof header);
  std::_Rb_tree_insert_and_rebalance(left, node, parent, header);
}

TreeNode* erase_from_tree(TreeNode* node, TreeNode& header) {
  announce_write(&header, sizeof header);
  return std::_Rb_tree_rebalance_for_erase(node, header);
}

TreeNode* next_node(TreeNode* node) { return std::_Rb_tree_increment(announce_walk_from(node)); }
TreeNode* previous_node(TreeNode* node) {
  return std::_Rb_tree_decrement(announce_walk_from(node));
}

// Newer libraries do not declare these.
const TreeNode* next_const_node(const TreeNode* node) {
  return next_node(const_cast<TreeNode*>(node));
}
const TreeNode* previous_const_node(const TreeNode* node) {
  return previous_node(const_cast<TreeNode*>(node));
}

}  // namespace pools::testing::detail
