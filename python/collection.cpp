#include "python/collection.hpp"

namespace kokkos_jit::python {

void track_lender(ViewObject& self) {
  forget_lender(self);
  Owner* owner = memory::owner_of(self.view.record);
  if (owner == nullptr || owner->lender == nullptr) return;
  self.shares = self.pybind11.value != nullptr && self.pybind11.owned ? 2 : 1;
  owner->shares += self.shares;
  Py_INCREF(static_cast<PyObject*>(owner->lender));
}

void forget_lender(ViewObject& self) noexcept {
  if (self.shares == 0) return;
  Owner& owner = *memory::owner_of(self.view.record);
  owner.shares -= std::exchange(self.shares, 0);
  if (owner.speaker == &self) owner.speaker = nullptr;
  // The count still has its reference, so this runs no code.
  Py_DECREF(static_cast<PyObject*>(owner.lender));
}

int traverse_view(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  const ViewObject& object = view_object(self);
  if (object.shares == 0) return 0;
  Owner& owner = *memory::owner_of(object.view.record);
  if (owner.speaker == nullptr) owner.speaker = self;
  const bool speaks =
      owner.speaker == self && memory::share_count(object.view.record) == owner.shares;
  for (int left = 1 + (speaks ? owner.references : 0); left > 0; --left)
    Py_VISIT(static_cast<PyObject*>(owner.lender));
  return 0;
}

}  // namespace kokkos_jit::python
