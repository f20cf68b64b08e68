import { defineSpec, oneOf, optional, text } from '#protocol/spec.ts'

export const timezone = defineSpec({
  name: 'timezone',
  about: "Sets the host's time zone. A service that is running, such as cron, keeps the old one until it restarts.",
  args: {
    name: optional(text, 'The zone, such as Europe/Berlin.'),
    hwclock: optional(oneOf('UTC', 'local'), 'The time that the hardware clock keeps.', ['rtc']),
  },
  returns: { diff: 'The given settings, `before` and `after`.' },
  readsAhead: true,
})
