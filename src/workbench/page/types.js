// The data that the binary sends. The Rust files one folder up define it.

/** @typedef {{line: number, column: number, message: string}} Problem */
/** @typedef {{cycles: number, per_round: boolean, bytes: number, stack: number}} Size */
/**
 * @typedef {object} RuleStats
 * @property {number} matches
 * @property {number} refusals
 * @property {number} rewrites
 * @property {number} nodes
 * @property {number} nodes_caused
 * @property {boolean} stopped
 */
/** @typedef {{name: string, nodes: number, classes: number, seconds: number}} Phase */
/**
 * @typedef {object} FunctionReport
 * @property {string} name
 * @property {boolean} changed
 * @property {Size} before
 * @property {Size} after
 * @property {number} cost_after
 * @property {number} lower_bound
 * @property {boolean} optimal
 * @property {string} saturation
 * @property {?string} runaway
 * @property {{line: number, cost: ?{cycles: number}}[]} loops
 * @property {string[]} rules_used
 * @property {Record<string, RuleStats>} rules
 * @property {Phase[]} phases
 */
/** @typedef {{text: string, details: string[], lines: number[], share: ?number}} Remark */
/** @typedef {{heading: string, remarks: Remark[]}} Summary */
/** @typedef {{name: string, before: Size, after: Size, summary: Summary}} Outline */

/** @typedef {{cycle: number, slot: string, operation: string}} Issued */
/**
 * @typedef {object} Loop
 * @property {string} label
 * @property {?number} line
 * @property {"main" | "lead" | "tail" | "fallback" | "idle"} role
 * @property {number} cycles_per_iteration
 * @property {string} bottleneck
 * @property {number} call_cycles
 * @property {number} trips
 * @property {number} cycles
 * @property {boolean} is_zero_overhead
 * @property {number} stages
 * @property {{slot: string, cycles: number}[]} slots
 * @property {Issued[]} schedule
 * @property {(?number)[]} sources The source line of each entry of the schedule.
 */
/** @typedef {{text: string, first_line: number, sources: (?number)[], loops: Loop[], uncharted_loops: number}} Code */

/** @typedef {{name: string, class: ?number}} Link */
/** @typedef {{id: number, label: string, operands: Link[], rule: ?string, price: string, is_legal: boolean}} ENode */
/** @typedef {{class: number, text: string, is_extracted: boolean}} User */
/** @typedef {Record<number, number>} Totals By the id of a node. */
/**
 * @typedef {object} EClass
 * @property {string} name
 * @property {string} type
 * @property {?number} line
 * @property {{kind: string, winner?: number, plan?: string, copy?: ?Link, user?: Link}} outcome
 * @property {Totals} totals
 * @property {ENode[]} nodes
 * @property {{to: number, rule: ?string}[]} refinements
 * @property {User[]} users
 */
/** @typedef {(page: number) => Promise<EClass[]>} PageSource */
/** @typedef {{class: number, line: ?number, text: string, is_planned: boolean}} Value */
/** @typedef {{runs: number, cycles: number, bound: string}} LoopBody */
/**
 * @typedef {object} Entrant
 * @property {string} description
 * @property {boolean} is_winner
 * @property {?number} total
 * @property {?string} objection
 * @property {number} surcharge
 * @property {?LoopBody} hottest
 */
/** @typedef {{line: ?number, plans: Entrant[], classes: number[], reason: string}} Contest */
/**
 * @typedef {object} Picture
 * @property {number} first_page
 * @property {number} page_size
 * @property {number} class_count
 * @property {boolean} is_partial
 * @property {Value[]} values The most telling first.
 * @property {Contest[]} contests
 */

/** @typedef {{report: FunctionReport, summary: ?Summary, before: Code, after: ?Code, picture: ?Picture}} FunctionView */
/** @typedef {{name: string, reported_as: string, line: number, key: string, warnings: string[]}} RuleView */
/** @typedef {{text: string, is_used: boolean}} Fate */
/** @typedef {{baseline: FunctionView[], fates: Record<string, Fate>}} Comparison */
/**
 * @typedef {object} Analysis
 * @property {?string} model
 * @property {string[]} targets
 * @property {Problem[]} input_problems
 * @property {Problem[]} rule_problems
 * @property {?string} failure
 * @property {string[]} warnings
 * @property {FunctionView[]} functions
 */

/** @typedef {{failure: string, inputs: [string, string][], left: string, right: string}} Counterexample */
/** @typedef {{text: string, verdict: {proven?: string, refuted?: Counterexample}}} Proof */
/** @typedef {{name: string, text: string, language: string}} Content */
/** @typedef {Content & {target: ?string}} Example */
/** @typedef {Content & {id: string, editor: string, base: string, time: number, is_shelved: boolean}} Draft */
/**
 * @typedef {object} WorkbenchStart
 * @property {"workbench"} mode
 * @property {string} fp
 * @property {?string} cost
 * @property {string[]} targets
 * @property {{name: string, text: string}} input
 * @property {string} language
 * @property {{name: string, text: string}} rules
 * @property {boolean} can_save
 * @property {boolean} has_loaded_rules
 * @property {Example[]} examples
 * @property {Draft[]} drafts
 */
/**
 * @typedef {object} ReportStart
 * @property {"report"} mode
 * @property {string} fp
 * @property {string} name
 * @property {Analysis} analysis
 * @property {EClass[][]} pages
 * @property {Comparison} comparison
 */

/**
 * What a view draws.
 * @typedef {object} Scene
 * @property {Analysis} analysis
 * @property {string} fp
 * @property {FunctionView} current
 * @property {?Classes} classes Of its e-graph.
 * @property {?FunctionView} baseline The same function without the rules in the editor.
 * @property {Set<string>} yours The names of the user's rules.
 * @property {() => void} redraw
 */
/** @typedef {(scene: Scene) => HTMLElement[] | Promise<HTMLElement[]>} View */
