// It steers the run itself, so the controller has its spec and carries it out.
export { meta } from '#controller/playbook/meta-spec.ts'
