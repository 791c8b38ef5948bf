// Who is working on what. Preferences are kept in the browser.

export const state = {
  project: null, // as /v1/projects describes it
  reviewer: "",
  labels: "", // the language of the labels
  document: null,
  formats: {},
};

export const remembered = (name) => localStorage.getItem(`asiasana.${name}`);
export const remember = (name, value) => localStorage.setItem(`asiasana.${name}`, value);

const project = () => encodeURIComponent(state.project.project_id);

export const publicPath = (call) => `v1/projects/${project()}/${call}`;
export const reviewPath = (call) => `review/${project()}/${call}`;
export const documentPath = (call) => reviewPath(`documents/${state.document.id}/${call}`);
export const who = () => ({ reviewer: state.reviewer, language: state.labels });

/** What tells subjects apart: a URI, or a keyword in any letter case. */
export const keyOf = (subject) => subject.uri ?? `keyword ${subject.label.toLowerCase()}`;
export const nameOf = (subject) => [subject.notation, subject.label].filter(Boolean).join(" ");
