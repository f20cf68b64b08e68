import { argType, defineSpec, required } from '#protocol/spec.ts'
import { parseWindow } from './window.ts'

export const maintenanceWindow = defineSpec({
  name: 'maintenance_window',
  about: "Fails outside a weekly window, by the controller's clock. A preview only warns.",
  args: {
    window: required(
      argType('days, hours and a zone, such as "sat,sun 22:00-04:00 Europe/Berlin"', parseWindow),
      'One text, or a mapping of `days`, `hours` and `zone`. By default every day, all day, in UTC.',
    ),
  },
  guard: () => ({ before: true, forBatch: true }),
})
