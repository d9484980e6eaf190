//! Many tasks of one repository.
