import type { ChangeReport } from './change.ts'

/** The annotation of a Node that a run has cordoned. */
export const CORDON_MARK = 'nodemend/cordoned-by-run'
/** While it is set, the end of a block does not lift the cordon. */
export const KEPT_MARK = 'nodemend/left-cordoned-by-run'

/** A temporary change that is in place, as an operator would call it. */
export function describeTemporary({ summary, inWords }: ChangeReport): string {
  return inWords?.inPlace ?? `the temporary change "${summary}"`
}
