// The loader makes such tasks itself, so the controller has the spec.
export { validateArgumentSpec } from '#controller/playbook/validation-spec.ts'
