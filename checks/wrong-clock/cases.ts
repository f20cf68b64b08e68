import { DAY } from '../../test/support/sample-facts.ts'

const shift = (node, by) => ((node.now += by), (node.clockAhead = by))

export const cases = {
  'years ahead, and nothing is to be renewed': [({ cp2 }) => shift(cp2, 800 * DAY), 'error wrong-clock cp2'],
  'years behind': [({ w1 }) => shift(w1, -800 * DAY), 'error wrong-clock w1'],
  "the controller's is": [(nodes) => Object.values(nodes).forEach((node) => (node.clockAhead = 800 * DAY))],
}
