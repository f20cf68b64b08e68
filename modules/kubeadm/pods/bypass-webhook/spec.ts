import { defineSpec, required, text } from '#protocol/spec.ts'

export const bypassWebhook = defineSpec({
  name: 'bypass_webhook',
  about: "Sets an admission webhook's failurePolicy to Ignore, and says what then passes unchecked.",
  args: { name: required(text, 'The name of a webhook configuration, or of one webhook in it.') },
  cluster: true,
})
