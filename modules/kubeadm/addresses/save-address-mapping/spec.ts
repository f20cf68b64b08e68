import { defaulted, defineSpec, oneOf } from '#protocol/spec.ts'
import { mapping } from '../arguments.ts'
import { STAGES } from '../mapping.ts'

export const saveAddressMapping = defineSpec({
  name: 'save_address_mapping',
  about: 'Saves the mapping and its stage on the host, so that a later run can finish an interrupted move.',
  args: { mapping, stage: defaulted(oneOf(...STAGES), 'begun', 'How far the move has got. It never goes back.') },
  returns: { mapping: 'The mapping as it was saved.' },
})
