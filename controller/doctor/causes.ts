import { isProblem, severityRank } from '../model/finding.ts'
import type { HostFinding } from './check.ts'

/** Gives each finding that follows from another the key of the root of its chain. They come in the order of the checks. */
export function linkCauses(findings: HostFinding[]): void {
  const causes = new Map<HostFinding, HostFinding>()
  const rootOf = (finding: HostFinding): HostFinding => (causes.has(finding) ? rootOf(causes.get(finding)!) : finding)
  const places = new Map(findings.map((finding, index) => [finding, index]))
  const precedes = (cause: HostFinding, effect: HostFinding) =>
    places.get(cause)! < places.get(effect)! ||
    (cause.check === effect.check ? cause.host !== effect.host : effect.isVague)
  const breakers = findings.filter((each) => isProblem(each) && each.breaks?.length)
  for (const effect of findings) {
    const { follows = [], followsAnywhere = [] } = effect
    if (follows.length + followsAnywhere.length === 0) continue
    // A lesser finding must not hide a more severe one, and two must not explain each other.
    const possible = breakers.filter(
      (each) =>
        precedes(each, effect) &&
        severityRank(each) >= severityRank(effect) &&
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
