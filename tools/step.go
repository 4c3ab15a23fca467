package tools

import (
	"sync"

	"undofs/journal"
	"undofs/tools/internal/schema"
)

// A boundStep is a writing tool with its arguments bound. add extends a plan, and returns the text of its result.
type boundStep struct {
	add    func(*planner) (string, error)
	dryRun bool
}

// newStepTool returns a tool that changes files by adding steps to a plan, alone or within apply_changes.
func newStepTool[A any](info toolInfo, add func(*planner, A) (string, error)) *tool {
	info.commits = true
	t := &tool{toolInfo: info, getInputSchema: sync.OnceValue(schema.For[A])}
	t.newStep = func(arguments schema.Arguments) (boundStep, error) {
		args, err := schema.Bind[A](t.getInputSchema(), arguments)
		preview, canPreview := any(args).(interface{ isDryRun() bool })
		return boundStep{add: func(p *planner) (string, error) { return add(p, args) }, dryRun: canPreview && preview.isDryRun()}, err
	}
	t.run = func(c *call, arguments schema.Arguments) (*reply, error) {
		step, err := t.newStep(arguments)
		if err != nil {
			return nil, err
		}
		r := new(reply)
		_, err = c.commit(r, step.dryRun, func(p *planner) (err error) {
			r.text, err = step.add(p)
			return err
		})
		return r, err
	}
	return t
}

// commit makes one change from the plan that build fills, and adds the change's id and notices to r.
func (c *call) commit(r *reply, dryRun bool, build func(*planner) error) (*journal.Result, error) {
	p := &planner{fingerprints: c.getFingerprints(), replaced: map[string]fingerprint{}}
	request := journal.Request{Origin: c.origin, Boundary: c.boundary, DryRun: dryRun, Build: func(plan *journal.Plan) error {
		p.rollBack() // the journal builds the plan again after a concurrent modification
		p.plan = plan
		return build(p)
	}}
	result, err := c.submit(request)
	r.notices = append(r.notices, p.notices...)
	if err != nil || dryRun {
		p.rollBack()
	}
	if err != nil {
		return nil, err
	}
	r.addResult(result)
	return result, nil
}

// submit passes request to the journal once the earlier calls are done.
func (c *call) submit(request journal.Request) (*journal.Result, error) {
	if request.DryRun {
		if err := c.queue.Await(c.ctx, c.ticket); err != nil {
			return nil, err
		}
		return c.Journal.Commit(c.ctx, request)
	}
	job := &journal.Job{Context: c.ctx, Request: request}
	if err := c.queue.Commit(c.ticket, job, c.Journal); err != nil {
		return nil, err
	}
	return job.Result, job.Err
}

// A planner is a journal plan with the side effects of its steps. A fingerprint that a step sets is visible
// at once, to later steps and to the calls that share the commit, and is rolled back if the change fails.
type planner struct {
	plan         *journal.Plan
	notices      []string
	fingerprints fingerprintCache
	replaced     map[string]fingerprint
}

func (p *planner) setFingerprint(path string, value fingerprint) {
	if _, found := p.replaced[path]; !found {
		p.replaced[path] = p.fingerprints.get(path)
	}
	p.fingerprints.put(path, value)
}

// updateFingerprint records the model's own edit of before, unless the file has an external modification that it has not read.
func (p *planner) updateFingerprint(before journal.File, after fingerprint) {
	if previous := p.fingerprints.get(before.Path); previous.isKnown && !previous.isStale(before) {
		after.encoding = previous.encoding
		p.setFingerprint(before.Path, after)
	}
}

func (p *planner) rollBack() {
	for path, previous := range p.replaced {
		p.fingerprints.put(path, previous)
	}
	clear(p.replaced)
	p.notices = nil
}
