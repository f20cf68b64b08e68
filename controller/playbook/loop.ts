import { Fields, invalid, isTemplate, wrongShape } from './fields.ts'
import { isLoopForm, LOOP_CONTROLS } from './keywords.ts'
import type { Loop } from './model.ts'
import { foundAhead } from './problems.ts'
import { asAnything, asConditions, asFlag, asNumber, asVariableName } from './readers.ts'

export function readLoop(fields: Fields): Loop | undefined {
  const [form, second] = fields.left.filter(({ key }) => isLoopForm(key)).flatMap(({ key }) => fields.take(key) ?? [])
  const control = fields.take('loop_control')
  if (form && second) {
    throw invalid(`A task cannot have both \`${form.key}\` and \`${second.key}\``, second.keyPlace, 'Keep one of them.')
  }
  // As in Ansible, loop_control may stand without a loop, where it has nothing to control.
  const controls = new Fields(control ?? { key: '', value: {}, keyPlace: fields.place, place: fields.place })
  const settings = {
    variable: controls.read('loop_var', asVariableName) ?? 'item',
    indexVariable: controls.read('index_var', asVariableName),
    label: controls.read('label', asAnything),
    pause: controls.read('pause', asNumber),
    extended: controls.read('extended', asFlag),
    extendedAllItems: controls.read('extended_allitems', asFlag),
    breakWhen: controls.read('break_when', asConditions)?.map(({ condition }) => condition),
  }
  controls.refuseRest('loop_control', LOOP_CONTROLS)
  if (!form) return undefined
  if (form.key === 'loop' && !Array.isArray(form.value) && !isTemplate(form)) {
    foundAhead(wrongShape(form, 'a list, or a template that gives one'))
  }
  return {
    lookup: form.key === 'loop' ? undefined : form.key.slice('with_'.length),
    items: asAnything(form),
    ...settings,
  }
}
