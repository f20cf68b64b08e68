import type { RunSettings } from '../model/options.ts'
import { readableBaseline } from '../store/baselines.ts'
import type { NodeFacts } from './check.ts'

/** A file that the baseline lacks may be one that it never covered, so it gets no text. */
export function withBaselineTexts(node: NodeFacts, settings: RunSettings): NodeFacts {
  const { host, unitCrashes = [], podCrashes = [], settingsTexts = {} } = node
  const entries = unitCrashes.length + podCrashes.length > 0 ? readableBaseline(host, settings)?.entries : undefined
  if (!entries) return node
  const texts = Object.keys(settingsTexts).flatMap((path) => {
    const text = entries[path]?.text
    return text === undefined ? [] : [[path, text]]
  })
  return { ...node, baselineTexts: Object.fromEntries(texts) }
}
