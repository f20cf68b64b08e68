// An `import_playbook` with a `loop` repeats its plays together.
import { at, invalid } from '../../playbook/fields.ts'
import type { Play } from '../../playbook/model.ts'
import { render } from '../../template/index.ts'
import { isStopping, type Run } from '../executor/state.ts'
import { playScope } from '../executor/variables.ts'

/** A loop's list is worked out when its turn comes, so earlier plays can decide it. */
export function* playsInTurn(run: Run): Generator<Play> {
  const { plays } = run.playbook
  for (const play of plays) {
    const { loop } = play
    const together = plays.filter((each) => each.loop === loop)
    if (!loop) yield play
    if (!loop || play !== together[0] || isStopping(run)) continue
    const items = at(loop.place, () => render(loop.items, playScope(run, play)))
    if (!Array.isArray(items)) throw invalid('`loop` must be a list', loop.place, 'Add `| list`, or use `query`.')
    for (const [index, item] of items.entries()) yield* together.map((of) => ({ ...of, round: { of, index, item } }))
  }
}
