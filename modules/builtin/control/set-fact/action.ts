import { rememberNamedSecrets } from '#controller/files/written-secrets.ts'
import type { Action } from '#controller/run/executor/action.ts'
import { rememberSecret } from '#controller/secrets/index.ts'
import { render, toText } from '#controller/template/index.ts'
import { badArguments } from '#lib/errors.ts'
import type * as specs from './spec.ts'

export const setFact: Action<typeof specs.setFact> = ({ cacheable, ...given }, { scope, hostTask }) => {
  const facts = Object.entries(given).map(([key, value]) => [toText(render(key, scope)), value] as const)
  const bad = facts.find(([name]) => !/^[A-Za-z_]\w*$/.test(name))
  if (bad || facts.length === 0) {
    const fault = bad ? `\`${bad[0]}\` cannot be the name of a variable` : 'set_fact has nothing to set'
    throw badArguments(fault, 'Give `name: value`, with a name of letters, digits and underscores.')
  }
  const ansible_facts = Object.fromEntries(facts)
  if (hostTask.hidden) rememberSecret(ansible_facts)
  else rememberNamedSecrets(ansible_facts)
  return { result: { ansible_facts, ...(cacheable && { _ansible_facts_cacheable: true }) } }
}
