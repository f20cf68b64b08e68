import { hasTemplate } from '../template/index.ts'
import { leavesOf, type Playbook, type PlayItem } from './model.ts'

const SPECIAL_TAGS = ['all', 'always', 'never', 'tagged', 'untagged']

/** Whether a task with these tags runs under `--tags only --skip-tags skip`. */
export function isSelected(tags: string[], only: string[], skip: string[]): boolean {
  const own = tags.length > 0 ? tags : ['untagged']
  const tagged = own.some((tag) => tag !== 'untagged')
  const names = (list: string[]) => own.some((tag) => list.includes(tag))

  const broadly = only.length === 0 || only.includes('all') || (tagged && only.includes('tagged'))
  const wanted = own.includes('always') || names(only) || (broadly && !own.includes('never'))
  if (skip.includes('all')) return wanted && own.includes('always') && !skip.includes('always')
  return wanted && !names(skip) && !(tagged && skip.includes('tagged'))
}

/** The tags in the playbook's own files and in `included`. */
export function tagsOf({ plays }: Playbook, included: PlayItem[]): string[] {
  const nodes = leavesOf([...plays.flatMap(({ sections }) => sections.flat()), ...included])
  return [...new Set(nodes.flatMap(({ keywords }) => keywords.tags))]
}

/** Those of `--tags` that no task has. */
export function strayTags(wanted: string[], known: string[]): string[] {
  if (known.some(hasTemplate)) return []
  return wanted.filter((tag) => !known.includes(tag) && !SPECIAL_TAGS.includes(tag))
}
