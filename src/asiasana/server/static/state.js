// Who is working on what.

export const state = {
  project: null, // as /v1/projects describes it
  reviewer: "",
  labels: "", // the language of the labels
  document: null,
  opening: false, // another document is on its way, and keys would fall on the wrong one
  formats: {},
};

const project = () => encodeURIComponent(state.project.project_id);

export const publicPath = (call) => `v1/projects/${project()}/${call}`;
export const reviewPath = (call) => `review/${project()}/${call}`;
export const documentPath = (call) => `${state.document.path}/${call}`;
export const who = () => ({ reviewer: state.reviewer, language: state.labels });

/** What tells subjects apart: a URI, or a keyword in any letter case. */
export const keyOf = (subject) => subject.uri ?? `keyword ${subject.label.toLowerCase()}`;
export const nameOf = (subject) => [subject.notation, subject.label].filter(Boolean).join(" ");
