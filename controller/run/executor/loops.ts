import { isDict, mapValues, type Dict } from '#lib/data.ts'
import { isError, NodemendError, tolerating } from '#lib/errors.ts'
import { rememberNamedSecrets } from '../../files/written-secrets.ts'
import type { Include, Loop, Task } from '../../playbook/model.ts'
import { maskData } from '../../secrets/index.ts'
import { evaluate, lookup, render, toText, type Scope } from '../../template/index.ts'
import { falseCondition, flagOf, leniently } from './keywords.ts'
import type { Item } from './state.ts'

/** The variables of each round. Undefined if the list cannot be made and `when` says that it need not be. */
export function roundsOf(node: (Task | Include) & { loop: Loop }, scope: Scope): Dict[] | undefined {
  const { loop, keywords } = node
  let items: unknown[]
  try {
    items = itemsOf(loop, scope, node.type === 'task' ? node.spec.name : '')
  } catch (error) {
    if (isError(error, 'undefined-variable') && leniently(() => falseCondition(keywords, scope))) return undefined
    throw error
  }
  rememberNamedSecrets({ [loop.variable]: items })
  const extended = flagOf(loop.extended, scope, 'extended')
  const all = flagOf(loop.extendedAllItems ?? true, scope, 'extended_allitems') && { allitems: items }
  return items.map((item, index) => ({
    [loop.variable]: item,
    ansible_loop_var: loop.variable,
    ...(loop.indexVariable && { [loop.indexVariable]: index, ansible_index_var: loop.indexVariable }),
    ...(extended && { ansible_loop: { ...all, ...position(items, index) } }),
  }))
}

export function itemKey(taskKey: string, index: number): string {
  return `${taskKey}[${index}]`
}

/** The task's rounds from the one at `start` on. */
export function* itemsFrom(rounds: Dict[], start: number, { scope, key }: Item): Generator<Item> {
  for (let index = start; index < rounds.length; index++)
    yield { scope: scope.with({ values: rounds[index]!, templated: false }), key: itemKey(key, index) }
}

export function labelOf(loop: Loop, scope: Scope): string {
  const label = leniently(() => (loop.label === undefined ? evaluate(loop.variable, scope) : render(loop.label, scope)))
  // Once it is text, a short secret can no longer be told by its key.
  return toText(maskData(label) ?? '')
}

function itemsOf({ lookup: name, items }: Loop, scope: Scope, module: string): unknown[] {
  const value = name?.endsWith('first_found') ? definedParts(items, scope) : render(items, scope)
  if (name) return lookup(name, Array.isArray(value) ? value : [value], scope, module)
  if (Array.isArray(value)) return value
  throw new NodemendError('invalid-argument', `\`loop\` needs a list, not ${toText(maskData(value)).slice(0, 80)}`, {
    hint: 'For a mapping use `| dict2items`; for a lookup use `query`.',
  })
}

/** with_first_found passes over a candidate whose name needs a variable that is not set. */
function definedParts(value: unknown, scope: Scope): unknown {
  if (Array.isArray(value)) return value.map((part) => definedParts(part, scope)).filter((part) => part !== undefined)
  if (isDict(value)) return mapValues(value, (part) => definedParts(part, scope))
  return tolerating('undefined-variable', () => render(value, scope))
}

function position(items: unknown[], index: number): Dict {
  const { length } = items
  return {
    index: index + 1,
    index0: index,
    revindex: length - index,
    revindex0: length - index - 1,
    first: index === 0,
    last: index === length - 1,
    length,
    ...(index > 0 && { previtem: items[index - 1] }),
    ...(index < length - 1 && { nextitem: items[index + 1] }),
  }
}
