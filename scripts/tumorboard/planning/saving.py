"""The jobs that save a study's model, and apply it to new data."""

import re
from dataclasses import replace

from tumorboard.config.settings import Apply
from tumorboard.config.validate import refuse, unknown
from tumorboard.instructions.samples import ReadNew
from tumorboard.instructions.studies import (
    Applying,
    FinalFit,
)
from tumorboard.made import Inputs, Made
from tumorboard.naming import slug
from tumorboard.planning.jobs import Job, network_inputs
from tumorboard.planning.representing import on_features
from tumorboard.planning.samples import Samples, predictors_of
from tumorboard.planning.study_jobs import StudyJobs
from tumorboard.representations.base import Representation


class SavingPlanner(StudyJobs):
    """Adds them."""

    def settled(self, apply: Apply, datasets: list[Samples]) -> Apply:
        """With its data set named, and its other names checked."""
        names = [samples.name for samples in datasets]
        if apply.dataset is None and len(names) > 1:
            raise refuse(f"{self.place}.apply", f"name one of {', '.join(names)} in 'dataset'.")
        apply = replace(apply, dataset=apply.dataset or names[0])
        own = next((samples for samples in datasets if samples.name == apply.dataset), datasets[0])
        features = [*self._representations(own)]
        if apply.features in set(self.study.features) - set(features):
            # It is meant for the study's other data sets.
            apply.features = None
        models = [candidate.name for model in self.models for candidate in model.candidates]
        for key, valid in (("dataset", names), ("features", features), ("model", models)):
            if (name := getattr(apply, key)) not in (None, *valid):
                raise unknown(f"{self.place}.apply.{key}", key, name, valid)
        return apply

    def plan(
        self, apply: Apply, datasets: list[Samples], ranked: Made
    ) -> tuple[list[Made], list[Made]]:
        """The job that saves the model, and those that apply it."""
        training = next(samples for samples in datasets if samples.name == apply.dataset)
        chosen = self._chosen_features(training)
        allowed = {
            name: own
            for name, own in self._representations(training).items()
            if apply.features in (None, name)
            and any(
                apply.model in (None, candidate.name)
                for model in on_features(self.models, name, own, name in chosen)
                for candidate in model.candidates
            )
        }
        if not allowed:
            raise refuse(
                f"{self.place}.apply", f"'{apply.model}' is not fitted on '{apply.features}'."
            )
        stages = self._stages(training)
        tables = {name: own.plan(stages) for name, own in allowed.items()}
        fetched = {name: own.fetched(stages) for name, own in allowed.items()}
        inputs: Inputs = {
            "findings": ranked,
            "samples": self.sample_jobs.table(training),
            "features": list(tables.values()),
            **network_inputs(made for _, files in fetched.values() for made in files),
        }
        settings = FinalFit(
            {name: made.path.name for name, made in tables.items()},
            {name: own for name, (own, _) in fetched.items()},
            training.dataset.outcome_columns,
            self.config.seed,
        )
        modules = [
            name
            for features, own in allowed.items()
            for m in on_features(self.models, features, own, True)
            for each in m.candidates
            for name in each.recipe.modules()
        ]
        model = self._add("fit_final", inputs, settings, modules)
        applied, files = [], set()
        for new in (
            n for name in self.study.apply_to for n in self._samples(name, "apply_to", training)
        ):
            file = new.name if re.fullmatch(r"\w[\w .+-]*", new.name) else slug(new.name)
            if file.casefold() in files:
                raise refuse(f"{self.place}.apply_to", f"two would be written to {file}.csv.")
            files.add(file.casefold())
            new = replace(new, joins_cases=training.joins_cases)
            read = self._read_new(new, training, apply, list(allowed.values()))
            own = self._stages(new)
            tables = {
                n: r.plan(own) if new.images else predictors_of(read) for n, r in allowed.items()
            }
            inputs = {"model": model, "samples": read, "features": list(tables.values())}
            inputs["checks"] = self._subgroups_checked(new, read)
            names = {name: made.path.name for name, made in tables.items()}
            subgroups = new.dataset.subgroups, training.dataset.subgroups
            applying = Applying(new.name, file, names, *subgroups)
            applied.append(self._add("apply", inputs, applying, modules))
        return [model], applied

    def _read_new(
        self, new: Samples, training: Samples, apply: Apply, allowed: list[Representation]
    ) -> Made:
        if bool(new.images) != bool(training.images):
            raise refuse(
                f"{self.place}.apply_to",
                f"'{new.name}' and '{training.name}' must both be tables, or both images.",
            )
        known, settings = (
            self.sample_jobs.read(training),
            ReadNew(new.name, apply.independent_patients),
        )
        inputs: Inputs = {"training": known}
        if new.images:
            inputs["images"], settings.joins_cases = self.sample_jobs.read(new), new.joins_cases
        else:
            inputs |= {"known": predictors_of(known), "fetched": new.fetched}
            sets = [patterns for own in allowed for patterns in own.column_sets() or [["*"]]]
            settings.only = [pattern for patterns in sets for pattern in patterns]
            sound = [own for own in self.study.evaluations.values() if own.keeps_patients_whole]
            split_by = [own.split_by for own in sound[:1] if own.by_column]
            settings.table, settings.without = (
                new.settings,
                training.dataset.outcome_columns + split_by,
            )
        return self.sample_jobs.jobs.add(
            Job("read_new", new.stem, inputs, settings),
            watched=self.sample_jobs.watch(new),
            modules=[new.dataset.reader.partition(":")[0]],
        )
