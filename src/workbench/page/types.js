// The data that the binary sends. The Rust files one folder up define it.

/** @typedef {{line: number, column: number, message: string}} Problem */
/** @typedef {{cycles: number, per_round: boolean, bytes: number, stack: number}} Size */
/** @typedef {{matches: number, refusals: number, rewrites: number, nodes: number}} RuleStats */
/** @typedef {{name: string, nodes: number, classes: number, seconds: number}} Phase */
/**
 * @typedef {object} FunctionReport
 * @property {string} name
 * @property {boolean} changed
 * @property {?string} left_alone
 * @property {Size} before
 * @property {Size} after
 * @property {number} cost_after
 * @property {number} lower_bound
 * @property {boolean} optimal
 * @property {string} saturation
 * @property {{operation: string, count: number}[]} repaired
 * @property {{sizes: {name: ?string, line: ?number, value: number}[]}} assumed
 * @property {{line: number, plan: ?string, remark: ?string}[]} loops
 * @property {string[]} rules_used
 * @property {Record<string, RuleStats>} rules
 * @property {Phase[]} phases
 */

/** @typedef {{cycle: number, slot: string, operation: string}} Issued */
/**
 * @typedef {object} Loop
 * @property {string} label
 * @property {number} cycles_per_iteration
 * @property {string} bottleneck
 * @property {number} call_cycles
 * @property {number} trips
 * @property {number} cycles
 * @property {boolean} is_zero_overhead
 * @property {number} stages
 * @property {{slot: string, cycles: number}[]} slots
 * @property {Issued[]} schedule
 */
/** @typedef {{text: string, first_line: number, loops: Loop[]}} Code */

/**
 * @typedef {object} ENode
 * @property {number} id
 * @property {string} label
 * @property {number[]} children
 * @property {?string} rule
 * @property {string} price
 * @property {boolean} is_legal
 * @property {boolean} is_extracted
 */
/**
 * @typedef {object} EClass
 * @property {string} name
 * @property {string} type
 * @property {boolean} is_leaf
 * @property {?number} pick The id of the node that was extracted for it.
 * @property {ENode[]} nodes
 * @property {{to: number, rule: ?string}[]} refinements
 */
/** @typedef {{class: number, line: number, text: string, is_planned: boolean}} Value */
/** @typedef {{classes: Record<number, EClass>, values: Value[], start: ?number, is_partial: boolean}} Picture */

/** @typedef {{report: FunctionReport, before: Code, after: ?Code, picture: ?Picture}} FunctionView */
/** @typedef {{name: string, line: number, key: string}} RuleView */
/** @typedef {{text: string, is_used: boolean}} Fate */
/** @typedef {{baseline: FunctionView[], fates: Record<string, Fate>}} Comparison */
/**
 * @typedef {object} Analysis
 * @property {?string} model
 * @property {Problem[]} ir_problems
 * @property {Problem[]} rule_problems
 * @property {?string} failure
 * @property {string[]} warnings
 * @property {RuleView[]} rules
 * @property {FunctionView[]} functions
 */

/** @typedef {{failure: string, inputs: [string, string][], left: string, right: string}} Counterexample */
/** @typedef {{text: string, verdict: {proven?: string, refuted?: Counterexample}}} Proof */
/** @typedef {{name: string, text: string}} NamedText */
/**
 * @typedef {object} Start A report has `analysis` and `comparison`, and a workbench has the texts.
 * @property {string} fp
 * @property {NamedText} ir
 * @property {NamedText} rules
 * @property {boolean} can_save
 * @property {?Analysis} analysis
 * @property {Comparison} comparison
 */

/**
 * What a view draws.
 * @typedef {object} Scene
 * @property {FunctionView} current
 * @property {?FunctionView} baseline The same function without the rules in the editor.
 * @property {Set<string>} yours The names of the user's rules.
 */
