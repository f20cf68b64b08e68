// What lies ahead of a host in its play, for reading ahead.
import type { Include, PlayItem, Task } from '../../playbook/model.ts'
import type { BlockContext, HostState } from '../executor/state.ts'
import { isWanted } from './selection.ts'

/** The same block, where the nodes from `start` on come next, and then whatever follows the block itself. */
export function followedBy(block: BlockContext, nodes: PlayItem[], start = 0): BlockContext {
  function* coming(host: HostState) {
    if (block.run.startAt !== undefined) return
    for (const node of leavesFor(host, nodes, start, block)) yield { node, block }
    yield* block.coming?.(host) ?? []
  }
  return { ...block, coming }
}

function* leavesFor(host: HostState, nodes: PlayItem[], start: number, block: BlockContext): Generator<Task | Include> {
  for (let index = start; index < nodes.length; index++) {
    const node = nodes[index]!
    if (node.type !== 'block') {
      if (isWanted(node, host, block)) yield node
    } else if (node.once === undefined || !block.batch.rolesDone.get(host)?.has(node.once)) {
      yield* leavesFor(host, node.block, 0, block)
      yield* leavesFor(host, node.always, 0, block)
    }
  }
}
