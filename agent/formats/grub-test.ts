// GRUB's `test`, which reads from left to right and takes whatever is no operator for a string.

/** Evaluates one comparison, test of a file or string. */
type EvaluateTerm = (...term: string[]) => boolean

const BINARY = /^(?:[=!<>]?=|[<>]|-(?:eq|ne|[lg][te]|p[lg]t|[no]t.*))$/
const UNARY = /^-[defsnz]$/

/** Uses the arguments up. Unlike a shell's, it holds if there are none. */
export function evaluateTest(args: string[], evaluateTerm: EvaluateTerm): boolean {
  let [any, all, negate] = [false, true, false]
  while (args.length > 0) {
    const length = args.length > 2 && BINARY.test(args[1]!) ? 3 : args.length > 1 && UNARY.test(args[0]!) ? 2 : 1
    const term = args.splice(0, length)
    const sign = length === 1 ? term[0] : undefined
    if (sign === ')') break
    if (sign === '!') negate = !negate
    else if (sign === '-o') [any, all] = [any || all, true]
    else if (sign !== '-a') {
      const holds = sign === '(' ? evaluateTest(args, evaluateTerm) : evaluateTerm(...term)
      all &&= holds !== negate
      negate = false
    }
  }
  return any || all
}

/** Undefined for an operator that needs more than the two values. */
export function compare(left: string, operator: string, right: string): boolean | undefined {
  const gap = (parseInt(left) || 0) - (parseInt(right) || 0)
  return {
    '=': left === right,
    '==': left === right,
    '!=': left !== right,
    '<': left < right,
    '<=': left <= right,
    '>': left > right,
    '>=': left >= right,
    '-eq': gap === 0,
    '-ne': gap !== 0,
    '-lt': gap < 0,
    '-le': gap <= 0,
    '-gt': gap > 0,
    '-ge': gap >= 0,
  }[operator]
}
