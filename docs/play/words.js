// What the viewer and a story say, in English and in Chinese. The puzzles add play-words.js.
"use strict";
/* exported WORDS, Language, say, hasWords */

/** @typedef {"en" | "zh"} Language */

/** @type {Record<string, [string, string]>} */
const WORDS = {
  otherLanguage: ["中文", "English"],
  theme: ["Light / dark", "浅色 / 深色"],
  source: ["Source", "源码"],
  threads: ["Threads", "线程"],
  shared: ["Shared state", "共享状态"],
  steps: ["Steps so far", "已执行的步骤"],
  noSource: ["These steps have no line of source.", "这些步骤没有对应的源码行。"],
  nothingShared: ["No variable has a value to show.", "目前没有可显示的变量值。"],
  unlocked: ["free", "空闲"],
  heldBy: ["held by {who}", "{who} 持有"],
  waiters: ["waiting: {who}", "等待中：{who}"],
  noWaiters: ["nobody waits", "无人等待"],
  holds: ["holds {object}", "持有 {object}"],
  line: ["line {line}", "第 {line} 行"],
  wentWrong: ["went wrong here", "问题出在这里"],
  earlierSteps: ["Go back to see the steps before these.", "往回走可以看到更早的步骤。"],
  omitted: ["The run was long, so some steps were not kept.", "这次运行太长，有些步骤没有保留。"],
  folded: ["▸ {count} steps that do not bear on the failure", "▸ {count} 个与出错无关的步骤"],

  // What a thread is doing.
  unborn: ["not started", "尚未启动"],
  ready: ["can run", "可以运行"],
  next: ["next: {step}", "下一步：{step}"],
  running: ["is running", "正在运行"],
  failed: ["has failed", "已出错"],
  finished: ["has finished", "已结束"],
  waits_lock: ["waits to lock {object}", "等待锁 {object}"],
  waits_condition: ["waits for a notify on {object}", "等待 {object} 的通知"],
  waits_join: ["waits for {other} to finish", "等待 {other} 结束"],
  waits_gate: ["waits at a gate", "在测试的闸门处等待"],
  waits_futex: ["waits on a future, latch or atomic", "等待 future、latch 或原子变量"],
  waitsOn: ["waits on {object}", "在 {object} 上等待"],
  waits_semaphore: ["waits for a permit of {object}", "等待 {object} 的许可"],
  waits_barrier: ["waits at a barrier", "在屏障处等待"],
  waits_once: ["waits for a call_once to end", "等待 call_once 结束"],
  sleeps: ["sleeps", "休眠中"],
  settles: ["waits for the others to block", "等待其他线程全部阻塞"],

  // What a thread did. A story has the checker's own English, so many of these are only Chinese.
  read: ["reads {object}: {value}", "读取 {object}：{value}"],
  load: ["reads {object}: {value}", "读取 {object}：{value}"],
  write: ["sets {object} to {value}", "把 {object} 设为 {value}"],
  store: ["sets {object} to {value}", "把 {object} 设为 {value}"],
  update: ["updates {object} to {value} in one step", "原子地把 {object} 更新为 {value}"],
  updateFound: ["finds {object} {found}, and sets it to {value} in one step", "原子地把 {object} 设为 {value}，原来是 {found}"],
  stale: ["", "读到 {object} 的旧值 {found}，没看到 {other} 写入的 {newer}"],
  overtaken: ["", "把 {object} 设为 {value}，但这次写入排在 {other} 写入的 {newer} 之前"],
  spurious: ["", "对 {object} 的 compare_exchange_weak 伪失败"],
  push: ["", "向 {object} 添加元素：{value}"],
  pop: ["", "从 {object} 移除元素：{value}"],
  call: ["", "调用 {value}"],
  leave: ["", "从 {value} 返回"],
  unwind: ["", "因异常离开 {value}"],
  throw: ["", "抛出 {value}"],
  fail_check: ["", "没通过检查"],
  fail: ["", "在这里出错"],
  end: ["", "（运行到此结束）"],
  gap: ["", "（这里有些步骤没有保留）"],
  readUnseen: ["", "读取 {object}"],
  writeUnseen: ["", "写入 {object}"],
  unnamed: ["memory with no name", "一块无名内存"],
  use: ["", "使用 {object}"],
  lock: ["locks {object}", "锁住 {object}"],
  unlock: ["unlocks {object}", "解锁 {object}"],
  wait: ["unlocks {value}, and waits on {object}", "解锁 {value}，在 {object} 上等待"],
  wake: ["wakes, and locks {object}", "醒来，重新锁住 {object}"],
  notify_one: ["notifies {object}: wakes {other}", "通知 {object}：唤醒 {other}"],
  notify_all: ["notifies {object}: wakes all who wait", "通知 {object}：唤醒所有等待者"],
  notifyNobody: ["notifies {object}, but nobody is waiting", "通知 {object}，但没有线程在等"],
  start: ["starts {other}", "启动 {other}"],
  begin_join: ["waits for {other} to finish", "等待 {other} 结束"],
  join: ["has joined {other}", "等到 {other} 结束"],
  finish: ["finishes", "结束"],
  fence: ["", "执行内存屏障"],
  lock_shared: ["", "以共享方式锁住 {object}"],
  find_locked: ["", "发现 {object} 已被占用"],
  fail_to_lock: ["", "尝试锁住 {object}，但它已被占用"],
  unlock_again: ["", "再次解锁 {object}"],
  wake_spuriously: ["", "被虚假唤醒，重新锁住 {object}"],
  time_out: ["", "等待超时，重新锁住 {object}"],
  destroy: ["", "销毁 {object}"],
  free: ["", "释放 {object}"],
  end_block: ["", "离开代码块，{object} 随之销毁"],
  end_frame: ["", "离开函数，{object} 随之销毁"],
  futex_wake: ["", "唤醒 future、latch 或原子变量的等待者"],
  sem_wait: ["", "等待 {object} 的许可"],
  sem_take: ["", "取得 {object} 的许可"],
  sem_post: ["", "归还 {object} 的许可"],
  barrier: ["", "到达屏障"],
  gate_wait: ["", "在测试的闸门处等待"],
  gate_wake: ["", "通过测试的闸门"],
  fail_to_start: ["", "启动线程失败（测试有意安排）"],
  detach: ["", "分离 {other}"],
  sleep: ["", "休眠 {value}"],
  yield: ["", "让出 CPU"],
  settle: ["", "其他线程都已阻塞，继续执行"],
  leave_scenario: ["", "从被测代码返回"],
  move_clock: ["", "时间过去了 {value}"],
  print: ["prints", "输出"],

  // A story.
  storyLegend: ["A number marks the line where that thread last did something. A square one is waiting.",
    "数字标出各线程最近执行到的那一行，方框表示它在等待。"],
  brokePromise: ["The promise: “{promise}”.", "被打破的承诺：“{promise}”。"],
  cause: ["Where it went wrong", "出错的地方"],
  why_outdated: ["", "这个线程动手之前，别的线程改了它"],
  why_meanwhile: ["", "这一步插在了中间"],
  why_acts: ["", "这个线程现在才动手"],
  why_decides: ["", "检查之前的最后一次修改"],
  why_stuck: ["", "它永远等在这里"],
  why_waiting: ["", "直到最后它还等在这里"],
  why_held: ["", "直到最后它还持有这把锁"],
  why_last_permit: ["", "此后再也没有许可了"],
  why_tested: ["", "它根据这个值决定等待"],
  why_changed: ["", "判断之后，这个值变了"],
  why_unannounced: ["", "这个值变了，之后却没有通知"],
  why_lost: ["", "等待还没开始，这次通知丢了"],
  why_for_others: ["", "这次通知没有送到仍在等待的线程"],
  first: ["⇤ Start", "⇤ 开头"],
  back: ["← Back", "← 上一步"],
  forward: ["Next →", "下一步 →"],
  last: ["End ⇥", "结尾 ⇥"],
  jump: ["✕ Where it went wrong", "✕ 跳到出错处"],
  position: ["Step {at} of {count}", "第 {at} 步，共 {count} 步"],
  replay: ["Run this order again: ", "重现这个顺序："],
  storyKeys: ["Keys: ← and → step, Home and End, W where it went wrong.",
    "快捷键：← → 单步，Home 开头，End 结尾，W 跳到出错处。"],
  failure: ["A failure", "出错了"],
  kind_check: ["A check failed", "检查未通过"],
  kind_deadlock: ["Deadlock", "死锁"],
  kind_leak: ["A thread was left behind", "线程泄漏"],
  kind_misuse: ["Misuse", "用法错误"],
  kind_race: ["Data race", "数据竞争"],
  kind_lifetime: ["Use of something that has gone", "使用了已销毁的对象"],
  kind_exception: ["An exception was not caught", "异常未被捕获"],
  kind_crash: ["Crash", "程序崩溃"],
  kind_exit: ["The program exited", "程序中途退出"],
  kind_unmodelled: ["The checker cannot follow this", "检查器不支持这种用法"],
  kind_endless: ["Endless loop", "死循环"],
  kind_too_long: ["Too long to check", "运行太长，无法检查"],
  kind_stuck: ["A thread is stuck", "线程卡住了"],
};

/** The reader's language. */
const Language = {
  /** @type {Language} */
  now: navigator.language.startsWith("zh") ? "zh" : "en",
};

/** @param {string} key */
function hasWords(key) {
  return Object.prototype.hasOwnProperty.call(WORDS, key);
}

/**
 * @param {string} key
 * @param {Record<string, string | number>} [blanks] what to put for each {name}
 */
function say(key, blanks = {}) {
  return WORDS[key][Language.now === "en" ? 0 : 1].replace(/{(\w+)}/g, (_, name) => `${blanks[name]}`);
}
