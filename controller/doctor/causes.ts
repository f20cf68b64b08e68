import { gravity, isProblem } from './finding.ts'
import type { Judged } from './judge.ts'

/** Gives each finding that follows from another the key of the root of its chain. They come in the order of the checks. */
export function linkCauses(findings: Judged[]): void {
  const causes = new Map<Judged, Judged>()
  const rootOf = (finding: Judged): Judged => (causes.has(finding) ? rootOf(causes.get(finding)!) : finding)
  const places = new Map(findings.map((finding, index) => [finding, index]))
  const precedes = (cause: Judged, effect: Judged) =>
    places.get(cause)! < places.get(effect)! || (cause.check === effect.check && cause.host !== effect.host)
  const breakers = findings.filter((each) => isProblem(each) && each.breaks?.length)
  for (const effect of findings) {
    const { follows = [], followsAnywhere = [] } = effect
    if (follows.length + followsAnywhere.length === 0) continue
    // A lesser finding must not hide a graver one, and two must not explain each other.
    const possible = breakers.filter(
      (each) =>
        precedes(each, effect) &&
        gravity(each) >= gravity(effect) &&
        each.message !== effect.message &&
        rootOf(each) !== effect,
    )
    const breaking = (parts: string[]) => possible.filter(({ breaks }) => breaks!.some((part) => parts.includes(part)))
    const cause =
      breaking([...follows, ...followsAnywhere]).find(({ host }) => host === effect.host) ??
      breaking(followsAnywhere)[0]
    if (cause) causes.set(effect, cause)
  }
  for (const effect of causes.keys()) effect.causedBy = rootOf(effect).key
}
