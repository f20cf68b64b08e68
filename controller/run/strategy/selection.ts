import { isSelected } from '../../playbook/index.ts'
import type { Include, Task } from '../../playbook/model.ts'
import { hasTemplate, render, toText } from '../../template/index.ts'
import { leniently, renderedNames } from '../executor/keywords.ts'
import type { BlockContext, HostState } from '../executor/state.ts'
import { taskScope } from '../executor/variables.ts'

/** Whether the tags and --start-at-task let it run. */
export function isWanted(node: Task | Include, host: HostState, block: BlockContext): boolean {
  const { run, play } = block.batch
  if (block.inHandler) return true
  if (run.startAt !== undefined && !play.sections[0]?.includes(node)) {
    if (![node.name, ...renderedNames(node, () => taskScope(block, host.name, node))].includes(run.startAt))
      return false
    run.startAt = undefined
  }
  if (node.type === 'task' && node.spec.confirms) return true
  const rendered = (tag: string) => [leniently(() => render(tag, taskScope(block, host.name, node))) ?? tag].flat()
  const tags = node.keywords.tags.flatMap((tag) => (hasTemplate(tag) ? rendered(tag).map(toText) : tag))
  return isSelected(tags, run.settings.tags, run.settings.skipTags)
}
