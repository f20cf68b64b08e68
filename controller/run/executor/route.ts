import { isDeepStrictEqual } from 'node:util'
import type { Dict } from '#lib/data.ts'
import type { AgentClient } from '../../agents/client.ts'
import type { Login } from '../../agents/pool.ts'
import type { Task } from '../../playbook/model.ts'
import { mask } from '../../secrets/index.ts'
import { touchKey, type Touched } from '../../store/checkpoint.ts'
import type { Scope } from '../../template/index.ts'
import { isSudo } from '../../transport/config/target.ts'
import { unlessImplied } from './implied-variables.ts'
import { flagOf, leniently, textOf } from './keywords.ts'
import { playDefaultsOf } from './play-defaults.ts'
import type { BlockContext, Run } from './state.ts'
import { hostScope, taskScope } from './variables.ts'

/** How a task gets to the host that does its work. */
export interface Route {
  host: string
  client: AgentClient
  /** Whom to become, if anyone. */
  user: string | undefined
  scope: Scope
  /** What the connection is made by: the host's variables, and the keywords and settings that stand in for them. */
  variables: Pick<Scope, 'get'>
  login: Login
}

/** The connection follows the variables of `host`, which may be a delegate; keywords follow the task's `scope`. */
export function routeTo(host: string, block: BlockContext, task: Task, scope: Scope, own: boolean): Route {
  const { run } = block
  const { keywords } = task
  const defaults = playDefaultsOf(run, block.batch.play)
  const theirs = own ? scope : taskScope(block, host, task)
  const login = {
    remoteUser: textOf(keywords.remoteUser, scope),
    connection: own ? textOf(keywords.connection, scope) : undefined,
  }
  const variable = flagOf(theirs.get('ansible_become'), theirs, 'ansible_become')
  const become = variable ?? flagOf(keywords.become, scope, 'become') ?? run.settings.become ?? false
  const method = become ? textOf(keywords.becomeMethod, scope) : undefined
  const unlessSet: Dict = {
    ...defaults.patience,
    ...(run.settings.login.timeout && { ansible_timeout: undefined }),
    ansible_port: textOf(keywords.port, scope),
    ansible_become_method: method && !isSudo(method) ? method : undefined,
    ansible_become_exe: become ? textOf(keywords.becomeExe, scope) : undefined,
    ansible_become_flags: become ? textOf(keywords.becomeFlags, scope) : undefined,
  }
  const variables = { get: (name: string) => unlessImplied(theirs, name) ?? unlessSet[name] }
  const target = run.pool.targetOf(host, variables, login)
  const named = () => textOf(theirs.get('ansible_become_user'), theirs) ?? textOf(keywords.becomeUser, scope)
  const user = become ? (named() ?? run.settings.becomeUser ?? defaults.becomeUser ?? 'root') : undefined
  const asRoot = become || (variable === undefined && run.elevated.has(host) && !target.otherMethod)
  return { host, client: run.pool.clientFor(target, asRoot), user, scope: theirs, variables, login }
}

/** Before the first step that may change a host, notes how `rollback` will find its journal. */
export function touch(run: Run, { host, client, variables, login }: Route): void {
  if (run.used.has(client)) return
  run.used.set(client, host)
  if (run.checkpoint.touched.has(touchKey({ host, asRoot: client.asRoot }))) return
  const vars: Dict = {}
  const inventory = hostScope({ inventory: run.inventory, settings: run.settings }, host)
  const get = (name: string) => {
    const variable = { [name]: variables.get(name) }
    const inInventory = leniently(() => inventory.get(name))
    const same = isDeepStrictEqual(variable[name], inInventory)
    if (!same && mask(variable) === variable) Object.assign(vars, variable)
    return variable[name]
  }
  run.pool.targetOf(host, { get }, login)
  run.checkpoint.touch({ host, asRoot: client.asRoot, vars, ...login })
}

export function clientForJournal(run: Pick<Run, 'inventory' | 'settings' | 'pool'>, touched: Touched): AgentClient {
  return run.pool.clientFor(
    run.pool.targetOf(touched.host, hostScope(run, touched.host, touched.vars), touched),
    touched.asRoot,
  )
}
