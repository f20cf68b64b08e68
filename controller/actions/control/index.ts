import { confirm } from './confirm.ts'
import { addHost, groupBy } from './inventory.ts'
import { assert, debug, fail } from './messages.ts'
import { pause } from './pause.ts'
import { includeVars, setFact } from './variables.ts'

export const actions = {
  add_host: addHost,
  assert,
  confirm,
  debug,
  fail,
  group_by: groupBy,
  include_vars: includeVars,
  pause,
  set_fact: setFact,
}
