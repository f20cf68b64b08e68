import type { Dict } from '#lib/data.ts'
import type { NodemendError, Place } from '#lib/errors.ts'
import type { ArgType, Spec } from '#protocol/spec.ts'

// A playbook after loading: validated, with imports and roles expanded and inherited keywords folded into each task.
// A value typed `unknown` may still be a template.

export interface Playbook {
  /** A bundled name, or the file's name without its ending. */
  name: string
  path: string
  plays: Play[]
  /** A hash of every file that was loaded, by which `resume` notices an edit. */
  digest: string
}

export interface Play {
  name: string
  place: Place
  /** The folder of the file that holds the play. */
  dir: string
  hosts: unknown
  vars: Dict
  /** The `loop` of the import that brought it in. The plays of one import share the object. */
  loop?: { items: unknown; place: Place }
  /** In a round of that loop: the play that this is a copy of, and the round's item. */
  round?: { of: Play; index: number; item: unknown }
  /** Each entry is a path, or a list of paths of which the first that exists counts. */
  varsFiles: unknown[]
  /** Those that it lists or imports. */
  roles: Role[]
  /** The defaults and vars of all its roles, which every task of the play sees. */
  roleDefaults: Dict
  roleVars: Dict
  spec?: PlaySpec
  /** Where the play and its roles declare variables. */
  declared: Declaration[]
  prompts: Prompt[]
  /** It has `gather_facts`, and does not leave that to ansible.cfg. */
  asksForFacts?: boolean
  /** One of ORDERS, or a template. */
  order?: unknown
  /** One of STRATEGIES, or a template. */
  strategy?: unknown
  serial?: unknown
  maxFailPercentage?: unknown
  forceHandlers?: unknown
  /** Fact gathering (as a `setup` task), pre_tasks, roles and tasks, post_tasks. Handlers run after each. */
  sections: PlayItem[][]
  handlers: (Task | Include)[]
}

export const ORDERS = ['inventory', 'reverse_inventory', 'sorted', 'reverse_sorted', 'shuffle']
export const STRATEGIES = ['linear', 'free', 'host_pinned']

/** An entry of `vars_prompt`. */
export interface Prompt {
  name: string
  place: Place
  text?: string
  fallback?: unknown
  isPrivate: boolean
  confirm: boolean
  unsafe: boolean
  encrypt?: string
  salt?: string
  saltSize?: unknown
}

/** What `validate_argspec` names. It holds for that play and the later ones of its file. */
export interface PlaySpec {
  variables: Variable[]
  /** The folder of the bundled playbook that this is, or is a copy of. */
  original?: string
}

export interface Declaration {
  variables: Variable[]
  keywords: Keywords
}

export interface Variable {
  name: string
  type: ArgType<unknown>
  isPath: boolean
  fallback?: unknown
  required: boolean
  about: string
}

export type PlayItem = Task | Block | Include

/** What a play, role, block or import hands down. The innermost setting wins, unless it says otherwise. */
export interface Keywords {
  /** All of them, outermost first. */
  when: { condition: unknown; place: Place }[]
  /** All of them. */
  tags: string[]
  /** All of them, outermost first; the play's own are in Play. */
  vars: Dict[]
  /** Parameters of the enclosing roles and includes, outermost first. They outrank facts and registered values. */
  params: Dict[]
  /** All of them, outermost first. */
  environment: unknown[]
  /** The roles that it is in, outermost first. */
  roles: Role[]
  /** Mappings or templates, by the name of a module's spec or by `group/NAME`. An entry replaces an outer one whole. */
  moduleDefaults?: Dict
  /** Where a short name of a module or a role is looked for first. */
  collections?: string[]
  notify?: unknown
  become?: unknown
  becomeUser?: unknown
  becomeMethod?: unknown
  becomeExe?: unknown
  becomeFlags?: unknown
  remoteUser?: unknown
  port?: unknown
  connection?: unknown
  checkMode?: unknown
  diff?: unknown
  noLog?: unknown
  ignoreErrors?: unknown
  ignoreUnreachable?: unknown
  anyErrorsFatal?: unknown
  runOnce?: unknown
  delegateTo?: unknown
  delegateFacts?: unknown
  throttle?: unknown
  timeout?: unknown
}

export interface Role {
  /** As the playbook wrote it, such as `kubernetes/node`, but without its collection. */
  name: string
  collection?: string
  dependencies: Role[]
  /** The play's other tasks do not see its variables. */
  isPrivate?: boolean
  dir: string
  defaults: Dict
  vars: Dict
}

interface Named {
  /** Empty if none was given. */
  name: string
  place: Place
  keywords: Keywords
}

export interface Loop {
  /** The lookup of a `with_*`; absent for `loop`. */
  lookup?: string
  items: unknown
  variable: string
  indexVariable?: string
  label?: unknown
  pause?: unknown
  extended?: unknown
  extendedAllItems?: unknown
  breakWhen?: unknown[]
}

export interface Task extends Named {
  type: 'task'
  spec: Spec
  /** Not yet rendered or converted. */
  args: Dict
  /** A template that gives more arguments, as in `args: "{{ options }}"`. `args` wins over it. */
  argsTemplate?: string
  /** Which of its keywords' `moduleDefaults` hold for it. */
  defaultKeys?: string[]
  /** Set if the module's name is a template, as in `action: "{{ ansible_pkg_mgr }}"`. The spec then stands in for it. */
  callOf?: (module: string) => ModuleCall
  loop?: Loop
  register?: string
  changedWhen?: unknown[]
  failedWhen?: unknown[]
  /** Seconds. */
  async?: unknown
  poll?: unknown
  /** What is wrong with its module or arguments, where that was only a warning at load. It fails if it is reached. */
  fault?: NodemendError
  retry?: { until: unknown[]; retries: unknown; delay: unknown }
  /** For a handler: the names it answers to besides its own. */
  listen: string[]
}

export type ModuleCall = Pick<Task, 'spec' | 'args' | 'argsTemplate' | 'defaultKeys' | 'fault'>

export interface Block extends Named {
  type: 'block'
  /** Written as `block:`, not made of a role or an import. Only these end temporary changes. */
  written?: boolean
  block: PlayItem[]
  rescue: PlayItem[]
  always: PlayItem[]
  /**
   * Set on the tasks of a role that runs once in a play. A host passes over the block, uncounted, if it has run (not
   * skipped) a task of an earlier block with the same value. Tags and conditions decide which of them that is.
   */
  once?: string
}

/** include_tasks or include_role. Its `when`, tags and loop decide on the include itself and are not handed down. */
export interface Include extends Named {
  type: 'include'
  /** The file or role, possibly a template. */
  target: unknown
  loop?: Loop
  register?: string
  listen: string[]
  /** Written as preview_tasks. */
  isPreview?: boolean
  /** Loads and validates the rendered target; the same target gives the same objects. */
  load: (target: string) => { nodes: PlayItem[]; handlers: (Task | Include)[]; exported?: Role }
}

/** Whether the playbook can see more of the task's result than its status. */
export function readsResult({ register, retry, changedWhen, failedWhen }: Task): boolean {
  return [register, retry, changedWhen, failedWhen].some(Boolean)
}

/** The tasks and includes among these nodes, at any depth of blocks. */
export function leavesOf(nodes: PlayItem[]): (Task | Include)[] {
  return nodes.flatMap((node) =>
    node.type === 'block' ? leavesOf([...node.block, ...node.rescue, ...node.always]) : [node],
  )
}
