import { NodemendError } from '#lib/errors.ts'

const REQUIREMENT = /^(!?)\s*([\w./-]+)(?:\s*(==?|!=)\s*([\w.-]*)|\s+(in|notin)\s*\(([^()]*)\))?$/

/** For a definition, which the API server cannot be asked about. */
export function matchesSelectors(labels: Record<string, string>, selectors: string[]): boolean {
  const requirements = selectors.flatMap((selector) => selector.split(/,(?![^(]*\))/))
  return requirements.map((requirement) => meets(labels, requirement.trim())).every(Boolean)
}

function meets(labels: Record<string, string>, requirement: string): boolean {
  const [, not, key, comparison, value, membership, values] = REQUIREMENT.exec(requirement) ?? []
  const operator = comparison ?? membership
  if (!key || (not && operator)) {
    throw new NodemendError('invalid-argument', `\`${requirement}\` is not a label selector`, {
      hint: 'Write it as for `kubectl get -l`, such as app=web or `tier in (web,db)`.',
    })
  }
  if (!operator) return Object.hasOwn(labels, key) !== Boolean(not)
  const isListed = (value ?? values!).split(',').some((each) => each.trim() === labels[key])
  return isListed !== ['!=', 'notin'].includes(operator)
}
