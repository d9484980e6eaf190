//! Reading many tasks of one repository.
