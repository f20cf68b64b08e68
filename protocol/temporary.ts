import type { ChangeReport } from './change.ts'

export const CORDON = 'cordon'
/** The annotation of a Node that a run has cordoned. */
export const CORDON_MARK = 'nodemend/cordoned-by-run'
/** While it is set, the end of a block does not lift the cordon. */
export const KEPT_MARK = 'nodemend/left-cordoned-by-run'

/** A temporary change that is in place, as an operator would call it. */
export function describeTemporary({ summary, why }: Pick<ChangeReport, 'summary' | 'why'>): string {
  return why === CORDON ? summary.replace('patch', 'the cordon of') : `the temporary change "${summary}"`
}
