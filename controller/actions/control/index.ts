import { confirm } from './confirm.ts'
import { addHost, groupBy } from './inventory.ts'
import { assert, debug, fail } from './messages.ts'
import { pause } from './pause.ts'
import { putBack } from './put-back.ts'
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
  put_back: putBack,
  set_fact: setFact,
}
